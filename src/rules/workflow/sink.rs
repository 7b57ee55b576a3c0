//! The values of a step that are run as code.

use crate::lower::commands::Dialect;
use crate::lower::data::Node;
use crate::lower::hosts::workflow::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Posix,
    PowerShell,
    Cmd,
    JavaScript,
    Python,
    /// A script that an action runs, perhaps where the step's environment does not reach.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Sink<'a> {
    pub step: Step<'a>,
    pub key: &'a Node,
    pub value: &'a Node,
    pub syntax: Syntax,
}

pub fn sinks(step: Step<'_>) -> impl Iterator<Item = Sink<'_>> {
    let action = step.node.get("uses").and_then(Node::text).unwrap_or_default().to_ascii_lowercase();
    let run = step.node.entries().iter().filter(|(key, _)| key.text() == Some("run"));
    let run = run.map(move |(key, value)| Sink { step, key, value, syntax: syntax_of_run(step) });
    let inputs = step.node.get("with").map(Node::entries).unwrap_or_default().iter();
    run.chain(inputs.filter_map(move |(key, value)| {
        let syntax = match key.text()?.to_ascii_lowercase().as_str() {
            "script" if action.contains("/github-script@") => Syntax::JavaScript,
            "script" | "run" | "cmd" | "inlinescript" => Syntax::Unknown,
            "command" if action.contains("retry") || action.contains("ssh") => Syntax::Unknown,
            _ => return None,
        };
        Some(Sink { step, key, value, syntax })
    }))
}

fn syntax_of_run(step: Step<'_>) -> Syntax {
    let shell = step.shell().and_then(Node::text).unwrap_or("pwsh");
    match step.dialect() {
        Dialect::Posix => Syntax::Posix,
        _ if shell.starts_with("pwsh") || shell.starts_with("powershell") => Syntax::PowerShell,
        _ if shell.starts_with("cmd") => Syntax::Cmd,
        _ if shell.starts_with("python") => Syntax::Python,
        _ if shell.starts_with("node") => Syntax::JavaScript,
        _ => Syntax::Unknown,
    }
}

impl Syntax {
    /// How a script reads the environment variable `name` as data.
    pub fn reads(self, name: &str) -> Option<String> {
        Some(match self {
            Syntax::Posix => format!("\"${name}\""),
            Syntax::PowerShell => format!("$env:{name}"),
            Syntax::JavaScript => format!("process.env.{name}"),
            Syntax::Python => format!("os.environ[\"{name}\"]"),
            // `%NAME%` is pasted in before `cmd` reads the line.
            Syntax::Cmd | Syntax::Unknown => return None,
        })
    }
}
