//! What a policy says of each command.

use std::ops::Range;

use serde::Serialize;

use super::commands::{self, Doubt, Program, Started};
use super::{Line, Policy, Route};
use crate::lower::hosts::Script;
use crate::lower::mapped::Mapped;
use crate::source::Span;

/// Ordered from the most to the least permissive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    /// Allowed, through a runner.
    Route,
    Deny,
}

/// The policy's answer for a line or a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Every command in it, in the order of the text. A wrapper and the program that it starts are two.
    pub commands: Vec<Ruling>,
}

/// The policy's answer for one command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ruling {
    pub decision: Decision,
    /// `None` if it cannot be known.
    pub program: Option<String>,
    /// For [`Decision::Route`].
    pub runner: Option<String>,
    /// The line that decided, if one did.
    pub source: Option<Line>,
    pub reason: String,
    /// The bytes of the checked text that hold the command.
    #[serde(skip)]
    pub range: Range<usize>,
}

impl Decision {
    pub fn name(self) -> &'static str {
        match self {
            Decision::Allow => "allow",
            Decision::Route => "route",
            Decision::Deny => "deny",
        }
    }
}

impl Verdict {
    /// The strictest decision of any command.
    pub fn decision(&self) -> Decision {
        self.commands.iter().map(|ruling| ruling.decision).max().unwrap_or(Decision::Allow)
    }
}

impl Policy {
    /// Checks every command in shell text. Text that is blank or does not parse is denied.
    pub fn check(&self, text: &str) -> Verdict {
        let mut started = commands::of_script(text, &Script::new(Mapped::copy_of(text, 0..text.len())));
        if text.trim().is_empty() {
            started.push(Started::unknown(Doubt::Empty, Span::default()));
        }
        Verdict { commands: started.iter().map(|started| self.rule_on(started)).collect() }
    }

    /// Why the policy refuses this program and its arguments, or `None` if it admits them.
    pub(crate) fn refusal(&self, argv: &[String]) -> Option<String> {
        // Without a shell, no word is a keyword or an assignment.
        let line: Vec<String> = argv.iter().map(|word| quoted(word)).collect();
        let mut rulings = self.check(&line.join(" ")).commands.into_iter();
        rulings.find(|ruling| ruling.decision == Decision::Deny).map(|ruling| ruling.reason)
    }

    pub(crate) fn rule_on(&self, started: &Started) -> Ruling {
        let range = started.whole.range();
        let refusal =
            |reason| Ruling { decision: Decision::Deny, program: None, runner: None, source: None, reason, range };
        let program = match &started.program {
            Program::Named(program) => program,
            Program::Unknown(doubt) => return refusal(doubt.reason().into()),
        };
        let (name, entry) = (&program.name, self.entry(&program.name));
        let route = self.route(program).filter(|_| entry.is_some_and(|entry| entry.is_allowed));
        let (decision, source, reason) = match (entry, route) {
            (_, Some(Route { runner, source, .. })) => {
                (Decision::Route, Some(source), format!("is routed through `{runner}` by {source}"))
            }
            (Some(entry), _) if entry.is_allowed => {
                (Decision::Allow, Some(&entry.source), format!("is allowed by {}", entry.source))
            }
            (Some(entry), _) => (Decision::Deny, Some(&entry.source), format!("is denied by {}", entry.source)),
            (None, _) => match program.exemption {
                Some(exemption) => (Decision::Allow, None, format!("needs no entry: it is {exemption}")),
                None => (Decision::Deny, None, format!("is on no `allow::` line of {}", self.layers.join(" or "))),
            },
        };
        Ruling {
            decision,
            program: Some(name.clone()),
            runner: route.map(|route| route.runner.clone()),
            source: source.cloned(),
            ..refusal(format!("`{name}` {reason}"))
        }
    }

    /// A command that its runner starts already needs no route.
    fn route(&self, program: &commands::Named) -> Option<&Route> {
        let subcommand = program.subcommand.as_ref()?;
        let route = self.routes.get(&program.name)?.iter().rfind(|route| route.subcommands.contains(subcommand))?;
        (!program.wrappers.contains(&route.runner)).then_some(route)
    }
}

/// A word that a shell reads as itself.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
