//! Follows free text through `env`, inputs, the matrix, and the outputs of steps and jobs.

use rustc_hash::FxHashMap;

use super::contexts::{self, Chooser};
use super::exports::{self, Channel};
use super::expression::{Reference, references};
use crate::lower::data::Node;
use crate::lower::hosts::workflow::{Step, expressions, jobs};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub chooser: Chooser,
    pub what: &'static str,
    /// The context that holds the text at first.
    pub context: String,
    /// Where it is stored on its way, if it is.
    pub stored: Option<Span>,
    /// A script had it in hand, and may have checked it.
    pub is_handled: bool,
}

/// By lower-case name. `None` is a value that is known to be harmless.
type Values = FxHashMap<String, Option<Origin>>;

/// What the contexts hold at one step.
#[derive(Default)]
pub struct Scope {
    /// Of the workflow, the job, earlier steps and this step.
    environments: [Values; 4],
    inputs: Values,
    /// Every input of an action is text, declared or not.
    is_action: bool,
    /// The name `*` is a matrix that is computed whole.
    matrix: Values,
    /// By step id and by job id.
    step_outputs: FxHashMap<String, Values>,
    job_outputs: FxHashMap<String, Values>,
}

/// Calls `visit` on each step of a workflow or an action.
pub fn each_step<'a>(file: &str, root: &'a Node, visit: &mut dyn FnMut(Step<'a>, &Scope)) {
    /// A job may need one that is written after it. Each round follows one more of those.
    const MOST_ROUNDS: usize = 8;
    let mut scope = Scope { inputs: inputs(root), is_action: root.get("runs").is_some(), ..Scope::default() };
    scope.environments[0] = scope.values(root.get("env"));
    for _ in 0..MOST_ROUNDS {
        let known = scope.job_outputs.clone();
        for (id, job) in jobs(root).filter(|(_, job)| job.get("outputs").is_some()) {
            scope.run_job(file, root, job, &mut |_, _| {});
            let outputs = scope.values(job.get("outputs"));
            scope.job_outputs.insert(id.to_lowercase(), outputs);
        }
        if scope.job_outputs == known {
            break;
        }
    }
    jobs(root).for_each(|(_, job)| scope.run_job(file, root, job, visit));
}

/// The inputs of a workflow. Only those of type `string` are free text.
fn inputs(root: &Node) -> Values {
    let mut values = Values::default();
    for (event, chooser) in [("workflow_dispatch", Chooser::Member), ("workflow_call", Chooser::Caller)] {
        let declared = root.get("on").and_then(|events| events.get(event)?.get("inputs"));
        for (name, input) in named(declared) {
            if input.get("type").and_then(Node::text).is_none_or(|kind| kind == "string") {
                let origin = input_origin(chooser, &name);
                values.insert(name, Some(origin));
            }
        }
    }
    values
}

fn input_origin(chooser: Chooser, name: &str) -> Origin {
    Origin { chooser, what: "an input", context: format!("inputs.{name}"), stored: None, is_handled: false }
}

fn named(map: Option<&Node>) -> impl Iterator<Item = (String, &Node)> {
    let entries = map.map(Node::entries).unwrap_or_default().iter();
    entries.filter_map(|(name, value)| Some((name.text()?.to_lowercase(), value)))
}

pub fn worst(origins: impl IntoIterator<Item = Origin>) -> Option<Origin> {
    origins.into_iter().min_by_key(|origin| (std::cmp::Reverse(origin.chooser), origin.is_handled, origin.stored))
}

impl Scope {
    fn run_job<'a>(&mut self, file: &str, root: &'a Node, job: &'a Node, visit: &mut dyn FnMut(Step<'a>, &Scope)) {
        self.environments[1..].fill_with(Values::default);
        self.step_outputs.clear();
        self.matrix = self.matrix_of(job);
        self.environments[1] = self.values(job.get("env"));
        for step in Step::all_of(root, job) {
            self.environments[3] = self.values(step.node.get("env"));
            visit(step, self);
            let id = step.node.get("id").and_then(Node::text).unwrap_or_default().to_lowercase();
            for (channel, name, origin) in exports::of_step(file, step, self) {
                let values = match channel {
                    Channel::Environment => &mut self.environments[2],
                    Channel::Output => self.step_outputs.entry(id.clone()).or_default(),
                };
                values.insert(name.to_lowercase(), Some(origin));
            }
            self.environments[3].clear();
        }
    }

    fn matrix_of(&self, job: &Node) -> Values {
        let matrix = job.get("strategy").and_then(|strategy| strategy.get("matrix"));
        let include = matrix.and_then(|matrix| matrix.get("include"));
        let rows = include.map(Node::items).unwrap_or_default().iter().flat_map(|row| named(Some(row)));
        let computed = [matrix, include].into_iter().flatten().filter(|node| node.text().is_some());
        let axes = named(matrix).filter(|(name, _)| name != "include" && name != "exclude");
        let mut values = Values::default();
        for (name, node) in axes.chain(rows).chain(computed.map(|node| ("*".to_owned(), node))) {
            let known = values.entry(name).or_default();
            *known = worst(known.take().into_iter().chain(self.stored_in(node)));
        }
        values
    }

    fn values(&self, map: Option<&Node>) -> Values {
        named(map).map(|(name, value)| (name, self.stored_in(value))).collect()
    }

    fn stored_in(&self, node: &Node) -> Option<Origin> {
        let Some(text) = node.text() else {
            let children = node.items().iter().chain(node.entries().iter().map(|(_, value)| value));
            return crate::parse::syntax::deeper(|| worst(children.filter_map(|child| self.stored_in(child))));
        };
        let origin = worst(expressions(text).filter_map(|range| self.origin(&text[range])))?;
        Some(Origin { stored: origin.stored.or(Some(node.span)), ..origin })
    }

    /// The least trusted text that the expression can yield.
    pub fn origin(&self, expression: &str) -> Option<Origin> {
        worst(references(expression).iter().filter_map(|reference| self.resolve(reference)))
    }

    /// What a script finds in this environment variable.
    pub fn variable(&self, name: &str) -> Option<Origin> {
        let name = name.to_lowercase();
        match self.environments.iter().rev().find_map(|values| values.get(&name)) {
            Some(origin) => origin.clone(),
            None => self.origin(&format!("github.{}", name.strip_prefix("github_")?)),
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.environments.iter().any(|values| values.contains_key(&name.to_lowercase()))
    }

    fn resolve(&self, reference: &Reference) -> Option<Origin> {
        let path: Vec<&str> = reference.path.iter().map(String::as_str).collect();
        let lookup = |values: &Values, keys: &[&str]| match keys.first() {
            Some(&key) if key != "*" => values.get(key).or(values.get("*")).cloned().flatten(),
            None if !reference.is_serialised => None,
            _ => worst(values.values().flatten().cloned()),
        };
        let outputs = |owners: &FxHashMap<String, Values>, keys: &[&str]| match keys {
            [_, key, ..] if *key != "outputs" => None,
            [] | ["*", ..] => worst(owners.values().filter_map(|values| lookup(values, keys.get(2..).unwrap_or(&[])))),
            [owner, ..] => lookup(owners.get(*owner)?, keys.get(2..).unwrap_or(&[])),
        };
        match path[..] {
            ["env", name] if name != "*" => self.variable(name),
            ["env", ref keys @ ..] => worst(self.environments.iter().filter_map(|values| lookup(values, keys))),
            ["inputs", name, ..] if self.is_action => Some(input_origin(Chooser::Caller, name)),
            ["inputs"] if self.is_action && reference.is_serialised => Some(input_origin(Chooser::Caller, "*")),
            ["inputs", ref keys @ ..] | [_, "event", "inputs", ref keys @ ..] => lookup(&self.inputs, keys),
            ["matrix", ref keys @ ..] => lookup(&self.matrix, keys),
            ["steps", ref keys @ ..] => outputs(&self.step_outputs, keys),
            ["needs", ref keys @ ..] => outputs(&self.job_outputs, keys),
            ["github" | "gitea" | "forgejo" | "forge", ..] => contexts::find(reference).map(|context| Origin {
                chooser: context.chooser,
                what: &context.what,
                context: path.join("."),
                stored: None,
                is_handled: false,
            }),
            _ => None,
        }
    }
}
