//! `sarif`: another tool's log.

use std::io;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::decode;
use crate::finding::Level;
use crate::report::summary::counted;
use crate::verify::evidence::Proof;
use crate::verify::values::Below;
use crate::verify::workspace::Workspace;
use crate::walk::{Resolved, Root, describe};

const MAX_BYTES: usize = 256 << 20;

/// Another tool's log is valid, its run succeeded, and it has no result at the level.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sarif {
    /// A SARIF 2.1.0 file, relative to the root.
    file: Below,
    /// The lowest level that counts. The default is warning.
    level: Option<Level>,
}

impl Sarif {
    pub fn judge(&self, workspace: &Workspace<'_>, proof: &mut Proof) {
        let name = &self.file.0;
        let log = read(workspace.project.root(), Path::new(name)).map(|text| serde_json::from_str::<Log>(&text));
        match log {
            Err(error) => proof.unknown(format!("`{name}` cannot be read: {}.", describe(&error))),
            Ok(Err(error)) => proof.unknown(format!(
                "`{name}` is not a valid SARIF log: see its line {}, column {}.",
                error.line(),
                error.column()
            )),
            Ok(Ok(log)) if log.version != "2.1.0" => proof.unknown(format!("`{name}` is not SARIF 2.1.0.")),
            Ok(Ok(log)) if log.runs.is_empty() => proof.unknown(format!("`{name}` holds no run.")),
            Ok(Ok(log)) => log.runs.iter().for_each(|run| self.judge_run(run, proof)),
        }
    }

    fn judge_run(&self, run: &Run, proof: &mut Proof) {
        let (name, tool, threshold) = (&self.file.0, &run.tool.driver.name, self.level.unwrap_or(Level::Warning));
        if !run.invocations.iter().all(Invocation::has_succeeded) {
            proof.fails(format!("`{name}` says that the run of {tool} did not succeed."));
        }
        // The standard tells a run that found nothing from one that broke off by an empty list.
        let Some(results) = &run.results else {
            return proof
                .unknown(format!("The run of {tool} in `{name}` has no list of results, so it did not finish."));
        };
        for result in results {
            // Its message stays unprinted: a secret scanner's may quote what it found.
            if let Some(level) = run.level_of(result).filter(|level| *level >= threshold) {
                let rule = result.rule_id().map(|id| format!(" `{id}`")).unwrap_or_default();
                proof.fails(format!(
                    "{tool} reports the {}{rule}{}.",
                    level.name(),
                    result.place().unwrap_or_default()
                ));
            }
        }
        proof.seen(format!(
            "Read {} of {tool} in `{name}`, at {} or above.",
            counted(results.len(), "result"),
            threshold.name()
        ));
    }
}

fn read(root: &Root, path: &Path) -> io::Result<String> {
    match root.resolve(path) {
        Resolved::Inside(path) => root.open(&path)?.bytes(MAX_BYTES).map(decode::text),
        Resolved::Outside | Resolved::Loop => Err(io::Error::other("it is a link that does not stay in the project")),
    }
}

// The parts of a log that decide the verdict. What the standard requires of them is required here.

#[derive(Deserialize)]
struct Log {
    version: String,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    tool: Tool,
    #[serde(default)]
    invocations: Vec<Invocation>,
    results: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Tool {
    driver: Component,
    #[serde(default)]
    extensions: Vec<Component>,
}

#[derive(Deserialize)]
struct Component {
    name: String,
    #[serde(default)]
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    default_configuration: Option<Graded>,
}

#[derive(Deserialize)]
struct Graded {
    level: Option<Grade>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    None,
    Note,
    Warning,
    Error,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    #[serde(default)]
    tool_execution_notifications: Vec<Graded>,
    #[serde(default)]
    tool_configuration_notifications: Vec<Graded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "message")]
    _message: serde::de::IgnoredAny,
    rule_id: Option<String>,
    rule_index: Option<i64>,
    rule: Option<Reference>,
    kind: Option<Kind>,
    level: Option<Grade>,
    #[serde(default)]
    locations: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Reference {
    id: Option<String>,
    index: Option<i64>,
}

#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    NotApplicable,
    Pass,
    Fail,
    Review,
    Open,
    Informational,
}

impl Invocation {
    fn has_succeeded(&self) -> bool {
        let mut notifications = self.tool_execution_notifications.iter().chain(&self.tool_configuration_notifications);
        self.execution_successful && notifications.all(|notification| notification.level != Some(Grade::Error))
    }
}

impl Run {
    /// A result's own level, else its rule's, else warning.
    fn level_of(&self, result: &Entry) -> Option<Level> {
        let is_fault = result.kind.as_ref().is_none_or(|kind| *kind == Kind::Fail);
        let index = result.rule_index.or(result.rule.as_ref().and_then(|rule| rule.index));
        let of_component = |component: &Component| {
            let by_index = index.and_then(|index| component.rules.get(usize::try_from(index).ok()?));
            let is_named = |rule: &&Rule| result.rule_id().is_none_or(|id| id.starts_with(&rule.id));
            let by_id = || component.rules.iter().find(|rule| Some(rule.id.as_str()) == result.rule_id());
            by_index.filter(is_named).or_else(by_id)?.default_configuration.as_ref()?.level
        };
        let of_rule = || self.tool.extensions.iter().chain([&self.tool.driver]).filter_map(of_component).max();
        match result.level.unwrap_or_else(|| if is_fault { of_rule().unwrap_or(Grade::Warning) } else { Grade::None }) {
            Grade::None => None,
            Grade::Note => Some(Level::Note),
            Grade::Warning => Some(Level::Warning),
            Grade::Error => Some(Level::Error),
        }
    }
}

impl Entry {
    fn rule_id(&self) -> Option<&str> {
        self.rule_id.as_deref().or(self.rule.as_ref().and_then(|rule| rule.id.as_deref()))
    }

    /// " at path:line".
    fn place(&self) -> Option<String> {
        let place = &self.locations.first()?["physicalLocation"];
        let line = place["region"]["startLine"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        Some(format!(" at {}{line}", place["artifactLocation"]["uri"].as_str()?))
    }
}
