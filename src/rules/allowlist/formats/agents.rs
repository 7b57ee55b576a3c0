//! Coding agents' rules that carry their own decision: opencode's permissions and Gemini CLI's policies.

use crate::finding::Finding;
use crate::lower::model::{Expr, Kind};
use crate::rules::allowlist::bindings::{Bindings, field};
use crate::rules::allowlist::entry::{Entry, Syntax};
use crate::rules::allowlist::list::{self, Belief, Denied};
use crate::source::{Source, Span};

struct Rule<'a> {
    entry: Entry,
    decision: &'a str,
}

pub fn check(bindings: &Bindings<'_>, roots: &[&Expr]) -> Vec<Finding> {
    let source = bindings.source;
    let is_opencode = source.name.path().iter().any(|part| part.to_string_lossy().contains("opencode"));
    let mut findings = Vec::new();
    let mut visit = |expr: &Expr| {
        let rules = match &expr.kind {
            Kind::Map(fields) => field(fields, "permission").map(|value| permission(value, is_opencode)),
            Kind::List(records) => {
                let mut records: Vec<_> = records.iter().filter_map(fields).collect();
                records
                    .sort_by_key(|fields| text(fields, "priority").and_then(|priority| priority.parse::<i64>().ok()));
                Some(records.into_iter().flat_map(record).collect())
            }
            _ => None,
        };
        let rules = rules.into_iter().flatten().filter(|rule| bindings.affords(&rule.entry));
        findings.extend(report(source, rules.collect()));
    };
    roots.iter().for_each(|root| root.walk(&mut visit));
    findings
}

/// The last rule that matches decides.
fn report(source: &Source, rules: Vec<Rule<'_>>) -> Vec<Finding> {
    let (mut allowed, mut later) = (Vec::new(), Denied::default());
    for Rule { entry, decision } in rules.iter().rev() {
        match *decision {
            "allow" => allowed.extend(Some(entry).filter(|entry| !later.covers(entry))),
            _ if entry.command() == Some("") && entry.is_open() => break,
            _ => later.withhold(entry),
        }
    }
    let mut denied = Denied::default();
    rules.iter().filter(|rule| rule.decision == "deny").for_each(|rule| denied.name(&rule.entry));
    list::report(source, allowed, Belief::Stated, &denied)
}

/// `"permission": {"bash": {"git *": "allow"}}`, and its short forms.
fn permission(value: &Expr, is_opencode: bool) -> Vec<Rule<'_>> {
    let for_all_tools = || fields(value).map_or(Some(value), |tools| field(tools, "*")).filter(|_| is_opencode);
    let Some(shell) = fields(value).and_then(|tools| field(tools, "bash")).or_else(for_all_tools) else {
        return Vec::new();
    };
    match &shell.kind {
        Kind::Str(decision) => vec![rule("*", shell.span, Syntax::Glob, decision)],
        Kind::Map(patterns) => patterns
            .iter()
            .filter_map(|(key, value)| Some(rule(key.as_str()?, key.span, Syntax::Glob, value.as_str()?)))
            .collect(),
        _ => Vec::new(),
    }
}

fn record(fields: &[(Expr, Expr)]) -> Vec<Rule<'_>> {
    let rules =
        |name, syntax, decision| strings(fields, name).map(move |(text, span)| rule(text, span, syntax, decision));
    if let (Some("shell" | "bash" | "*"), Some(effect)) = (text(fields, "action"), text(fields, "effect")) {
        return rules("resource", Syntax::Glob, effect).collect();
    }
    // Other tools' rules. Which of two decides is not known, so a default for all commands cancels nothing.
    if let Some(decision) = ["action", "decision", "effect"].into_iter().find_map(|name| text(fields, name))
        && field(fields, "command").is_some()
        && field(fields, "args").is_none()
    {
        return rules("command", Syntax::Prefix, decision)
            .filter(|rule| decision == "allow" || rule.entry.text != "*")
            .collect();
    }
    let Some(decision) = text(fields, "decision") else { return Vec::new() };
    let mut found: Vec<_> = rules("commandPrefix", Syntax::Prefix, decision)
        .chain(rules("commandRegex", Syntax::Regex, decision))
        .collect();
    if found.is_empty() && ["argsPattern", "mcpName"].iter().all(|name| field(fields, name).is_none()) {
        found.extend(
            rules("toolName", Syntax::Prefix, decision)
                .filter(|rule| matches!(&*rule.entry.text, "run_shell_command" | "*")),
        );
    }
    found
}

fn rule<'a>(text: &str, span: Span, syntax: Syntax, decision: &'a str) -> Rule<'a> {
    Rule { entry: Entry { syntax, ..Entry::new(text, span) }, decision }
}

fn fields(value: &Expr) -> Option<&[(Expr, Expr)]> {
    if let Kind::Map(fields) = &value.kind { Some(fields) } else { None }
}

fn text<'a>(fields: &'a [(Expr, Expr)], name: &str) -> Option<&'a str> {
    field(fields, name)?.as_str()
}

/// A field that is one string or a list of them.
fn strings<'a>(fields: &'a [(Expr, Expr)], name: &str) -> impl Iterator<Item = (&'a str, Span)> + use<'a> {
    let items = match field(fields, name) {
        Some(Expr { kind: Kind::List(items), .. }) => items.as_slice(),
        one => one.map(std::slice::from_ref).unwrap_or_default(),
    };
    items.iter().filter_map(|item| Some((item.as_str()?, item.span)))
}
