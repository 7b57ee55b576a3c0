//! The free text that a step's script writes to `$GITHUB_OUTPUT` and `$GITHUB_ENV`.
//!
//! Only text that is passed on as it came is followed. What a program has worked on may well be harmless.

use rustc_hash::FxHashMap;

use super::trace::{Origin, Scope, worst};
use crate::lower::bash;
use crate::lower::commands::Dialect;
use crate::lower::data::Node;
use crate::lower::hosts::workflow::{Step, expressions};
use crate::lower::model::{Command, Conversion, Expr, Kind};
use crate::parse::syntax;

#[derive(Clone, Copy)]
pub enum Channel {
    Output,
    Environment,
}

pub fn of_step(file: &str, step: Step<'_>, scope: &Scope) -> Vec<(Channel, String, Origin)> {
    let run = step.node.get("run").and_then(Node::text).unwrap_or_default();
    let writes = (run.contains("_OUTPUT") || run.contains("_ENV")) && step.dialect() == Dialect::Posix;
    let Some(script) = writes.then(|| step.script(file)).flatten() else { return Vec::new() };
    let pasted = expressions(run).map(|range| scope.origin(&run[range])).collect();
    let mut writer = Writer { file, scope, pasted, variables: FxHashMap::default(), open: None, found: Vec::new() };
    bash::lower(&script).body.iter().for_each(|statement| writer.visit(statement, None));
    writer.found
}

struct Writer<'a> {
    file: &'a str,
    scope: &'a Scope,
    /// By hole.
    pasted: Vec<Option<Origin>>,
    variables: FxHashMap<String, Option<Origin>>,
    /// The name and the delimiter of a `name<<DELIMITER` value that is being written.
    open: Option<(String, String)>,
    found: Vec<(Channel, String, Origin)>,
}

impl Writer<'_> {
    fn visit(&mut self, expr: &Expr, mut channel: Option<Channel>) {
        match &expr.kind {
            Kind::Assign(assign) => {
                if let Kind::Name(name) = &assign.target.kind {
                    let earlier = assign.op.and_then(|_| self.origin(&assign.target));
                    self.variables.insert(name.to_string(), self.origin(&assign.value).or(earlier));
                }
                return;
            }
            Kind::Command(command) => {
                channel = channel_of(command).or(channel);
                channel.inspect(|channel| self.write(command, *channel, expr));
            }
            Kind::Pipeline(stages) => {
                if let [_, Expr { kind: Kind::Command(last), .. }] = &stages[..]
                    && last.words.first().is_some_and(|program| program.value.as_str() == Some("tee"))
                {
                    channel = last.words.iter().find_map(|word| channel_named(&word.value));
                }
            }
            Kind::Capture(_) => return,
            _ => {}
        }
        syntax::deeper(|| expr.each_child(&mut |child| self.visit(child, channel)));
    }

    fn write(&mut self, command: &Command, channel: Channel, whole: &Expr) {
        let mut words = command.words.iter().map(|word| &word.value);
        if !matches!(words.next().and_then(Expr::as_str), Some("echo" | "printf")) {
            return;
        }
        let words: Vec<&Expr> = words.skip_while(|word| matches!(word.as_str(), Some("-e" | "-n"))).collect();
        let start = match words.first().map(|word| &word.kind) {
            Some(Kind::Str(text)) => text,
            Some(Kind::Format(parts)) => parts.first().and_then(Expr::as_str).unwrap_or_default(),
            _ => "",
        };
        let name = match (self.open.take(), start.find(['=', '<'])) {
            (Some((_, delimiter)), _) if !delimiter.is_empty() && start == delimiter => return,
            (_, Some(at)) if start[at..].starts_with("<<") => {
                self.open.insert((start[..at].to_owned(), start[at + 2..].to_owned())).0.clone()
            }
            (_, Some(at)) => start[..at].to_owned(),
            (Some(open), None) => self.open.insert(open).0.clone(),
            (None, None) => return,
        };
        if let Some(origin) = worst(words.iter().filter_map(|word| self.origin(word))) {
            self.found.push((channel, name, Origin { stored: Some(whole.span), is_handled: true, ..origin }));
        }
    }

    fn origin(&self, value: &Expr) -> Option<Origin> {
        // `${x//[^a-z]/}` keeps only what it names.
        let is_filter = || self.file.get(value.span.range()).is_some_and(|it| it.contains("[^") || it.contains("[!"));
        match &value.kind {
            Kind::Hole(index, _) => self.pasted.get(*index).cloned().flatten(),
            Kind::Name(name) => self.variables.get(&**name).cloned().unwrap_or_else(|| self.scope.variable(name)),
            Kind::Convert(Conversion::Edited, _) if is_filter() => None,
            Kind::Format(_) | Kind::Binary(..) | Kind::Convert(Conversion::Edited | Conversion::BaseName, _) => {
                let mut origins = Vec::new();
                syntax::deeper(|| value.each_child(&mut |part| origins.extend(self.origin(part))));
                worst(origins)
            }
            _ => None,
        }
    }
}

fn channel_of(command: &Command) -> Option<Channel> {
    command.redirects.iter().find_map(|redirect| channel_named(&redirect.target))
}

fn channel_named(file: &Expr) -> Option<Channel> {
    match file.last_name()?.split_once('_')? {
        ("GITHUB" | "GITEA" | "FORGEJO", "OUTPUT") => Some(Channel::Output),
        ("GITHUB" | "GITEA" | "FORGEJO", "ENV") => Some(Channel::Environment),
        _ => None,
    }
}
