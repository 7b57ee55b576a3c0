//! Command policies: which programs may run, as `allow::`, `deny::` and `route_to::` lines in Markdown.
//!
//! ```
//! use gatelint::policy::{Decision, Layer, Policy};
//!
//! let layer = Layer { name: "command_policy.md".into(), text: "allow:: cargo\ndeny:: curl".into() };
//! let policy = Policy::from_layers(&[layer])?;
//! assert_eq!(policy.check("CI=1 cargo test").decision(), Decision::Allow);
//!
//! let verdict = policy.check("cargo test && curl example.org");
//! assert_eq!(verdict.decision(), Decision::Deny);
//! assert_eq!(verdict.commands[1].reason, "`curl` is denied by command_policy.md:2");
//! # Ok::<(), gatelint::policy::Error>(())
//! ```

mod builtins;
pub(crate) mod commands;
mod directives;
pub(crate) mod hosts;
#[cfg(test)]
mod tests;
mod verdict;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::directives::Directive;
pub(crate) use self::directives::is_name;
pub(crate) use self::verdict::quoted;
pub use self::verdict::{Decision, Ruling, Verdict};
pub use crate::error::Error;
use crate::error::Result;

/// The merged layers of a policy.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    layers: Vec<Arc<str>>,
    entries: FxHashMap<String, Entry>,
    /// By program.
    routes: FxHashMap<String, Vec<Route>>,
}

/// The text of one policy file, and the name by which findings and errors cite it.
#[derive(Clone, Debug)]
pub struct Layer {
    pub name: String,
    pub text: String,
}

/// A line of a policy file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    pub file: Arc<str>,
    pub line: usize,
    #[serde(skip)]
    layer: usize,
}

/// What the policy says of one program.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub is_allowed: bool,
    pub source: Line,
    /// The line that said the opposite, and lost.
    pub overrides: Option<Line>,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub runner: String,
    pub program: String,
    pub subcommands: Vec<String>,
    pub source: Line,
}

impl Layer {
    /// The embedded default policy.
    pub fn builtin() -> Self {
        Self { name: "<default>".into(), text: include_str!("../../rules/default_policy.md").into() }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Policy {
    /// Merges the layers, the baseline first. Within a layer deny wins; between layers, the later one.
    ///
    /// # Errors
    /// If there is no layer, or one is empty or malformed.
    pub fn from_layers(layers: &[Layer]) -> Result<Self> {
        if layers.is_empty() {
            return Err(Error::new("a policy needs at least one layer"));
        }
        let mut policy = Self::default();
        for (index, layer) in layers.iter().enumerate() {
            let file: Arc<str> = layer.name.as_str().into();
            for (line, directive) in directives::read(layer)? {
                let source = Line { file: file.clone(), line, layer: index };
                match directive {
                    Directive::Allow(names) => names.iter().for_each(|name| policy.add(name, true, &source)),
                    Directive::Deny(names) => names.iter().for_each(|name| policy.add(name, false, &source)),
                    Directive::Route { runner, program, subcommands } => {
                        let routes = policy.routes.entry(program.into()).or_default();
                        if routes.last().is_some_and(|route| route.source.layer < index) {
                            routes.clear();
                        }
                        let subcommands = subcommands.into_iter().map(Into::into).collect();
                        routes.push(Route { runner: runner.into(), program: program.into(), subcommands, source });
                    }
                }
            }
            policy.layers.push(file);
        }
        Ok(policy)
    }

    fn add(&mut self, name: &str, is_allowed: bool, source: &Line) {
        let new = |overrides| Entry { is_allowed, source: source.clone(), overrides };
        let Some(old) = self.entries.get_mut(name) else {
            self.entries.insert(name.into(), new(None));
            return;
        };
        let is_later = old.source.layer < source.layer;
        match (old.is_allowed, is_allowed) {
            (false, true) if !is_later => old.overrides = Some(source.clone()),
            (false, true) | (true, false) => *old = new(Some(old.source.clone())),
            _ if is_later => *old = new(old.overrides.take()),
            _ => {}
        }
    }

    /// The entry that decides for a program as it is written. A path is denied with its last part, unless a later
    /// layer allows that very path.
    fn entry(&self, program: &str) -> Option<&Entry> {
        let exact = self.entries.get(program);
        let base = program.rsplit('/').next().unwrap_or(program);
        let denial = [base, base.trim_end_matches(".exe")].map(|name| self.entries.get(name));
        let denial = denial.into_iter().flatten().find(|entry| !entry.is_allowed);
        denial.filter(|denial| exact.is_none_or(|exact| exact.source.layer <= denial.source.layer)).or(exact)
    }

    pub(crate) fn layers(&self) -> &[Arc<str>] {
        &self.layers
    }

    /// The allowed programs, then the denied ones, each by name. A path that its last part denies is among the latter.
    pub(crate) fn entries(&self) -> Vec<(&str, &Entry)> {
        let mut entries: Vec<_> = self.entries.keys().filter_map(|name| Some((&**name, self.entry(name)?))).collect();
        entries.sort_by_key(|(name, entry)| (!entry.is_allowed, *name));
        entries
    }

    pub(crate) fn routes(&self) -> Vec<&Route> {
        let mut routes: Vec<_> = self.routes.values().flatten().collect();
        routes.sort_by_key(|route| (&route.program, route.source.line));
        routes
    }
}
