//! What a comment asks to suppress, in our words or another scanner's.

use crate::catalog::Rule;

/// Every directive of our own starts with this.
pub const MARK: &str = "gatelint:";
/// A comment without any of these asks nothing.
pub const MARKS: [&str; 7] = [MARK, "nosec", "noqa", "NOQA", "NOSEC", "gitleaks:allow", "allowlist"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Directive<'a> {
    /// `gatelint: ignore[a, b]`.
    Statement(Vec<&'a str>),
    /// `gatelint: ignore-file[a, b]`.
    File(Vec<&'a str>),
    /// It starts like ours and is neither.
    Malformed,
    Line(Foreign<'a>),
    NextLine(Foreign<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Foreign<'a> {
    Secrets,
    /// A bare `nosec`: every rule that bandit has a test for.
    AnyCode,
    Codes(Vec<&'a str>),
}

impl Foreign<'_> {
    pub fn covers(&self, rule: &Rule) -> bool {
        match self {
            Self::Secrets => rule.id == "secret",
            Self::AnyCode => rule.id == "secret" || !rule.codes.is_empty(),
            Self::Codes(codes) => rule.codes.iter().any(|code| codes.contains(&code.as_str())),
        }
    }
}

/// The directives in one comment, which may chain several: `# noqa: E501  # nosec`.
pub fn directives(comment: &str) -> Vec<Directive<'_>> {
    let body = comment.trim_start_matches(['/', '*', '!', '<', '-', ';']);
    let parts = body.split('#').flat_map(|part| part.split(" //")).map(str::trim);
    let mut found: Vec<_> = parts.filter_map(|part| ours(part).or_else(|| with_codes(part))).collect();
    let after = |mark: &'static str| comment.split(mark).skip(1).map(|rest| rest.trim_start_matches([' ', '-']));
    let pragmas =
        || after("pragma:").filter_map(|rest| rest.strip_prefix("allowlist")).map(|rest| rest.replace('-', " "));
    if comment.contains("gitleaks:allow") || pragmas().any(|rest| rest.starts_with(" secret")) {
        found.push(Directive::Line(Foreign::Secrets));
    }
    if pragmas().any(|rest| rest.starts_with(" nextline secret")) {
        found.push(Directive::NextLine(Foreign::Secrets));
    }
    found
}

fn ours(part: &str) -> Option<Directive<'_>> {
    let rest = part.strip_prefix(MARK)?.trim_start();
    let (verb, rest) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic() && !"-_".contains(c)).unwrap_or(rest.len()));
    let list = rest.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let names = list.map(|(names, _)| names.split([',', ' ']).filter(|name| !name.is_empty()).collect::<Vec<_>>());
    match (verb, names.filter(|names| !names.is_empty())) {
        ("ignore", Some(names)) => Some(Directive::Statement(names)),
        ("ignore-file", Some(names)) => Some(Directive::File(names)),
        // Anything else is prose about the program.
        _ if list.is_some()
            || ["ign", "disable", "allow", "skip", "noqa"].iter().any(|start| verb.starts_with(start)) =>
        {
            Some(Directive::Malformed)
        }
        _ => None,
    }
}

fn with_codes(part: &str) -> Option<Directive<'_>> {
    let mut words = part.split(|c: char| c.is_whitespace() || ":,;.()[]".contains(c)).filter(|word| !word.is_empty());
    let first = words.next()?;
    // Bandit also takes the names of its tests, such as `hardcoded_password_string`.
    let is_code = |word: &&str| {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
        word.contains('_') || (digits.len() < word.len() && digits.parse::<u32>().is_ok())
    };
    let codes: Vec<&str> = words.take_while(is_code).collect();
    match first.to_ascii_lowercase().as_str() {
        "nosec" if codes.is_empty() => Some(Directive::Line(Foreign::AnyCode)),
        "nosec" | "noqa" if !codes.is_empty() => Some(Directive::Line(Foreign::Codes(codes))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Directive::*;
    use super::*;

    #[test]
    fn comments_give_their_directives() {
        for (comment, expected) in [
            ("# gatelint: ignore[a, b] why", vec![Statement(vec!["a", "b"])]),
            ("//gatelint:ignore-file[a]", vec![File(vec!["a"])]),
            ("<!-- gatelint: ignore[a] -->", vec![Statement(vec!["a"])]),
            ("# type: ignore  # gatelint: ignore[a]", vec![Statement(vec!["a"])]),
            ("# gatelint: ignore", vec![Malformed]),
            ("# gatelint: ignroe[a]", vec![Malformed]),
            ("# gatelint: a security linter", vec![]),
            ("/// Write `gatelint: ignore[a]` for that.", vec![]),
            ("# nosec: the input is ours", vec![Line(Foreign::AnyCode)]),
            ("# nosec B602, B605 reviewed", vec![Line(Foreign::Codes(vec!["B602", "B605"]))]),
            ("# noqa:E501,S602", vec![Line(Foreign::Codes(vec!["E501", "S602"]))]),
            ("# noqa", vec![]),
            ("# nosecret", vec![]),
            ("# a test key, gitleaks:allow", vec![Line(Foreign::Secrets)]),
            ("# pragma: allowlist nextline secret", vec![NextLine(Foreign::Secrets)]),
        ] {
            assert_eq!(directives(comment), expected, "{comment}");
        }
    }
}
