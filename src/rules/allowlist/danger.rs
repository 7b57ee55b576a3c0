//! What one entry of an allowlist lets in, and a command that shows it.

use super::programs::{self, Form, Program, Tier};

/// The program that the examples run where no denied one offers itself.
pub const SAMPLE: &str = "id";
/// `sudo env timeout 5 …` is followed this far.
const MAX_WRAPPERS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Danger {
    pub tier: Tier,
    /// The words of the entry that are to blame: `python` in `sudo python -u`.
    pub program: String,
    /// Completes "`program` …": "is a shell".
    pub reason: &'static str,
    /// A command that the entry admits, and that runs other code.
    pub example: String,
}

/// What may follow an entry's own words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arguments {
    Any,
    None,
    /// None, but the caller's input reaches the program, as under sudo.
    InputOnly,
}

/// The danger of an entry that admits any further arguments: `sh`, `python -c`, `git`.
pub fn danger(entry: &str) -> Option<Danger> {
    judge(&entry.split_whitespace().collect::<Vec<_>>(), Arguments::Any, SAMPLE)
}

/// `payload` is the program that the example runs.
pub fn judge(words: &[&str], arguments: Arguments, payload: &str) -> Option<Danger> {
    let mut start = words.iter().take_while(|word| is_assignment(word)).count();
    for _ in 0..MAX_WRAPPERS {
        let (program, length) = programs::find(&words[start..])?;
        let rest = &words[start + length..];
        let found = |tier, reason, tail: &str| {
            let tail = if arguments == Arguments::Any { tail.replace("{}", payload) } else { String::new() };
            let example = format!("{} {tail}", words.join(" ")).trim_end().to_owned();
            Danger { tier, program: words[start..start + length].join(" "), reason, example }
        };
        match read(program, rest)? {
            Reading::Starts(index) => start += length + index,
            Reading::Script => return Some(found(Tier::Project, "runs a script of the project", "")),
            Reading::Continues { tail, reads_input } => {
                let is_open = arguments == Arguments::Any || (arguments == Arguments::InputOnly && reads_input);
                let runs_as_written = program.tier == Tier::Project && (tail.is_empty() || !rest.is_empty());
                return (is_open || runs_as_written).then(|| found(program.tier, &program.reason, &tail));
            }
        }
    }
    None
}

enum Reading {
    /// With `tail` after them, the words run other code.
    Continues { tail: String, reads_input: bool },
    /// The word at this index is another program.
    Starts(usize),
    /// They name a fixed script.
    Script,
}

/// What the words after a program's name leave open.
fn read(program: &Program, rest: &[&str]) -> Option<Reading> {
    if rest.first().is_some_and(|word| is_inert(program, word)) {
        return None;
    }
    let continues = |tail: &str| Reading::Continues { tail: tail.into(), reads_input: false };
    let first = program.passes.first().map_or("", String::as_str);
    match program.form {
        Form::Prefix => completion(program, rest).map(continues),
        Form::Open if program.tier == Tier::Project && !rest.is_empty() => Some(continues("")),
        Form::Open => Some(continues(first)),
        Form::Interpreter => read_interpreter(program, rest),
        Form::Wrapper => match operands(program, rest).nth(program.operands.len()) {
            Some(index) => Some(Reading::Starts(index)),
            None => {
                let missing = program.operands.iter().skip(operands(program, rest).count()).map(String::as_str);
                Some(continues(&missing.chain([first]).collect::<Vec<_>>().join(" ")))
            }
        },
    }
}

fn read_interpreter(program: &Program, rest: &[&str]) -> Option<Reading> {
    let (mut index, mut operands_left) = (0, program.operands.len());
    while let Some(word) = rest.get(index) {
        if is_inert(program, word) {
            return None;
        }
        let is_valued = program.valued.iter().any(|option| option == word);
        if !is_valued && let Some(option) = code_option(program, word) {
            let written = [&[option], &rest[index + 1..]].concat();
            return match completion(program, &written) {
                Some(tail) => Some(Reading::Continues { tail: tail.into(), reads_input: false }),
                None => (option == "-m").then_some(Reading::Starts(index + 1)),
            };
        }
        if !word.starts_with('-') {
            let Some(left) = operands_left.checked_sub(1) else { return Some(Reading::Script) };
            operands_left = left;
        }
        index += 1 + usize::from(is_valued);
    }
    let tail = if rest.last() == Some(&"-") && program.operands.is_empty() { "< any-file" } else { &program.passes[0] };
    Some(Reading::Continues { tail: tail.into(), reads_input: true })
}

/// The option that takes code, if `word` is one or a cluster that ends in one: `-c` for `-lc`.
fn code_option<'a>(program: &'a Program, word: &str) -> Option<&'a str> {
    let is_cluster =
        word.len() <= 5 && word.strip_prefix('-').is_some_and(|rest| rest.chars().all(char::is_alphabetic));
    let mut options = program.passes.iter().filter_map(|way| way.split(' ').next());
    options.find(|option| *option == word || (is_cluster && option.len() == 2 && word.ends_with(&option[1..])))
}

/// The rest of the first way that starts with `written`.
fn completion<'a>(program: &'a Program, written: &[&str]) -> Option<&'a str> {
    program
        .passes
        .iter()
        .find_map(|way| written.iter().try_fold(way.as_str(), |way, word| way.strip_prefix(word)?.strip_prefix(' ')))
}

/// The indices of the words that are neither options, their values nor `NAME=value`.
fn operands<'a>(program: &'a Program, rest: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
    (0..rest.len()).filter(|&index| {
        let is_value = index > 0 && program.valued.iter().any(|option| option == rest[index - 1]);
        !is_value && !rest[index].starts_with('-') && !is_assignment(rest[index])
    })
}

fn is_inert(program: &Program, word: &str) -> bool {
    matches!(word, "--help" | "--version") || program.inert.iter().any(|option| option == word)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_gets_its_tier_and_a_command_that_passes() {
        for (entry, tier, example) in [
            ("sh", Tier::AnyCode, "sh -c 'id'"),
            ("/bin/bash -lc", Tier::AnyCode, "/bin/bash -lc 'id'"),
            ("bash -euo pipefail", Tier::AnyCode, "bash -euo pipefail -c 'id'"),
            ("python3.12 -u -c", Tier::AnyCode, r#"python3.12 -u -c 'import os; os.system("id")'"#),
            ("python -m", Tier::AnyCode, r#"python -m timeit -n1 'import os; os.system("id")'"#),
            ("perl -ne", Tier::AnyCode, r#"perl -ne 'system("id")'"#),
            ("npx -y", Tier::AnyCode, "npx -y any-package"),
            ("timeout", Tier::AnyCode, "timeout 60 id"),
            ("timeout -s KILL 5", Tier::AnyCode, "timeout -s KILL 5 id"),
            ("CI=1 sudo -u web env A=b sh", Tier::AnyCode, "CI=1 sudo -u web env A=b sh -c 'id'"),
            ("uv run --with rich", Tier::AnyCode, "uv run --with rich id"),
            ("cmd.exe /c", Tier::AnyCode, "cmd.exe /c id"),
            ("git", Tier::Option, "git -c 'alias.x=!id' x"),
            ("git bisect", Tier::Option, "git bisect run id"),
            ("find .", Tier::Option, r"find . -exec id \;"),
            ("npm", Tier::Option, "npm exec -c 'id'"),
            ("make", Tier::Project, "make"),
            ("npm run lint", Tier::Project, "npm run lint"),
            ("python -m pytest", Tier::Project, "python -m pytest"),
            ("uv run pytest -q", Tier::Project, "uv run pytest -q"),
            ("bash scripts/lint.sh", Tier::Project, "bash scripts/lint.sh"),
        ] {
            let found = danger(entry).map(|danger| (danger.tier, danger.example));
            assert_eq!(found, Some((tier, example.to_owned())), "{entry}");
        }
    }

    #[test]
    fn a_narrow_entry_or_a_similar_name_is_harmless() {
        let entries = "ls,shfmt,envsubst,python3-config,node --version,python -V,bash -n,bash -c true,git status,\
                       docker ps,npx tsc,command -v,xargs grep,python -m json.tool,cargo fmt,./scripts/watch,TIME,";
        for entry in entries.split(',') {
            assert_eq!(danger(entry), None, "{entry}");
        }
    }

    #[test]
    fn fixed_arguments_leave_only_the_input_open() {
        let tier = |entry: &str, arguments| {
            judge(&entry.split(' ').collect::<Vec<_>>(), arguments, SAMPLE).map(|danger| danger.tier)
        };
        assert_eq!(tier("bash", Arguments::None), None);
        assert_eq!(tier("npm test", Arguments::None), Some(Tier::Project));
        assert_eq!(tier("env", Arguments::InputOnly), None);
        assert_eq!(tier("su - root", Arguments::InputOnly), Some(Tier::AnyCode));
    }

    #[test]
    fn every_name_of_the_table_is_judged_by_its_own_row() {
        for (name, program) in programs::all() {
            let danger = danger(name).unwrap_or_else(|| panic!("{name} is not found"));
            assert_eq!((danger.tier, danger.reason), (program.tier, program.reason.as_str()), "{name}");
            assert!(danger.example.starts_with(name), "{name}");
            assert!(program.tier == Tier::Project || danger.example.len() > name.len(), "{name}");
        }
    }
}
