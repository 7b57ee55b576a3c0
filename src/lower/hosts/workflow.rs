//! The steps of a GitHub, Gitea or Forgejo workflow, or of a composite action.

use std::ops::Range;

use super::Script;
use crate::lower::commands::{self, Dialect};
use crate::lower::data::{Documents, Node, yaml};
use crate::lower::mapped::Mapped;
use crate::lower::model::hole_mark;

#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub root: &'a Node,
    /// The job, or the `runs` of an action.
    pub job: &'a Node,
    pub node: &'a Node,
}

pub fn steps(documents: &Documents) -> Vec<Step<'_>> {
    documents.roots.iter().flat_map(|root| jobs(root).flat_map(|(_, job)| Step::all_of(root, job))).collect()
}

/// Each job with its id. An action has one, whose id is empty.
pub fn jobs(root: &Node) -> impl Iterator<Item = (&str, &Node)> {
    let jobs = root.get("jobs").map(Node::entries).unwrap_or_default().iter();
    jobs.map(|(id, job)| (id.text().unwrap_or_default(), job)).chain(root.get("runs").map(|runs| ("", runs)))
}

impl<'a> Step<'a> {
    pub fn all_of(root: &'a Node, job: &'a Node) -> impl Iterator<Item = Self> {
        job.get("steps").map(Node::items).unwrap_or_default().iter().map(move |node| Step { root, job, node })
    }

    /// The `shell:` that applies, if any is given.
    pub fn shell(&self) -> Option<&'a Node> {
        let default = |scope: &'a Node| scope.get("defaults")?.get("run")?.get("shell");
        self.node.get("shell").or_else(|| default(self.job)).or_else(|| default(self.root))
    }

    /// The language of `run:`. Where that is decided at run time, it is taken to be Bash.
    pub fn dialect(&self) -> Dialect {
        let Some(shell) = self.shell().and_then(Node::text) else {
            let machine = self.job.get("runs-on").into_iter().flat_map(|labels| labels.items().iter().chain([labels]));
            let is_windows = |label: &str| label.to_ascii_lowercase().starts_with("windows");
            return if machine.filter_map(Node::text).any(is_windows) { Dialect::OtherShell } else { Dialect::Posix };
        };
        let named = shell.split_whitespace().find_map(commands::dialect);
        named.unwrap_or(Dialect::Posix)
    }

    /// The text of `run:`, with a hole for each expression.
    pub fn script(&self, file: &str) -> Option<Script> {
        let run = self.node.get("run").filter(|run| run.text().is_some())?;
        let written = yaml::scalar(file, run.span);
        let mut text = Mapped::default();
        let mut copied = 0;
        for (index, expression) in expressions(&written.text).enumerate() {
            text.extend(&written, copied..expression.start);
            text.put_char(hole_mark(index), written.places.span(expression.clone()));
            copied = expression.end;
        }
        text.extend(&written, copied..written.text.len());
        let pipefail =
            self.shell().and_then(Node::text).is_some_and(|shell| shell == "bash" || shell.contains("pipefail"));
        Some(Script { pipefail, ..Script::new(text) })
    }
}

/// Each `${{ … }}` in a value, with its braces.
pub fn expressions(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find("${{")?;
        let mut in_string = false;
        let close = text.as_bytes()[start..].windows(2).position(|pair| {
            in_string ^= pair[0] == b'\'';
            !in_string && pair == b"}}"
        })?;
        at = start + close + 2;
        Some(start..at)
    })
}
