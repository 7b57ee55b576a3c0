//! Checks a call's arguments against the sinks of the tables.

use std::rc::Rc;

use super::Engine;
use crate::flow::events::{Invocation, Sink, What};
use crate::flow::exposure::{exposed, looks_like_sql, worst};
use crate::flow::safety::Danger;
use crate::flow::tables::{self, Condition};
use crate::flow::value::{Argument, Item, List, Marks, Opaque, Value, mix};
use crate::lower::model::Name;
use crate::source::Span;

impl Engine<'_> {
    pub(super) fn check_sinks(&mut self, call: &Invocation) {
        if self.round.is_quiet {
            return;
        }
        let tables = self.tables;
        if let Some(receiver) = call.receiver.as_ref().and_then(|receiver| receiver.value.opaque())
            && tables.may_matter_by_type(call)
        {
            self.doubt(receiver);
        }
        for row in tables.sinks_of(&call.name) {
            let Some(argument) = argument_of(row, call) else { continue };
            if self.applies(row, call) {
                self.reach(row.kind, call, argument);
            }
        }
    }

    fn applies(&mut self, row: &tables::Sink, call: &Invocation) -> bool {
        let mut holds = |condition: &Condition| {
            let Some(value) = call.value(condition.argument.as_str()) else { return condition.holds_for(call) };
            if row.kind.needs_proof() && self.is_at_root() {
                value.each_opaque(&mut |part| self.doubt(part));
            }
            // A class of the project counts as the library's class that it descends from.
            let value = value.each(|option| {
                match option.opaque().and_then(|symbol| self.resolve(symbol)).unwrap_or(option.clone()) {
                    Value::Class(class) => self.library_base(&class).map_or(option.clone(), Value::text),
                    _ => option.clone(),
                }
            });
            condition.accepts(&value)
        };
        let is_on = row.when.as_ref().is_none_or(&mut holds) && !row.unless.as_ref().is_some_and(holds);
        is_on && tables::is_near(&row.near, &self.frame.home.module.source.text)
    }

    fn reach(&mut self, danger: Danger, call: &Invocation, argument: Argument) {
        let name: Name = call.name.trim_start_matches("?.").into();
        match danger {
            Danger::Argv => self.launch_list(&name, &argument, call.value("input"), call.span),
            Danger::Shell => {
                // With a list, the first item is the script and the others are its arguments.
                let script = argument.value.each(|option| match option {
                    Value::List(list) => list.items.first().map_or(Value::text(""), |item| item.value.clone()),
                    _ => option.clone(),
                });
                self.shell_text(&name, &Argument { value: script, ..argument }, call.span);
            }
            Danger::Sql => {
                let is_database = !call.name.starts_with('?')
                    && !call.name.starts_with("pathlib")
                    && self.tables.knows(call.name.split('.').next().unwrap_or_default());
                let receiver = call
                    .receiver
                    .as_ref()
                    .map_or(String::new(), |receiver| self.written(receiver.span).to_ascii_lowercase());
                let is_named_so = ["cur", "con", "db", "session", "sql", "engine", "objects", "pool", "tx"]
                    .iter()
                    .any(|word| receiver.contains(word));
                let is_sql = |option: &&Value| {
                    looks_like_sql(&option.constant_text()) || (option.is_tainted() && (is_database || is_named_so))
                };
                if self.is_at_root() {
                    argument.value.options().iter().filter_map(Value::opaque).for_each(|whole| self.doubt(whole));
                }
                let value = Value::any_of(argument.value.options().iter().filter(is_sql).cloned());
                self.sink(danger, &name, Argument { value, ..argument }, call.span);
            }
            _ => self.sink(danger, &name, argument, call.span),
        }
    }

    /// What a route returns is a page if it is text, alone or first in a tuple.
    pub(super) fn send_page(&mut self, value: &Value, span: Span) {
        let is_html = |headers: &Item| {
            let entries = if let Value::Map(_) = headers.value { headers.value.entries() } else { Vec::new() };
            entries.iter().all(|entry| {
                !entry.key.constant_text().eq_ignore_ascii_case("content-type")
                    || entry.value.constant_text().contains("html")
            })
        };
        let page = value.each(|option| match option {
            Value::List(_) if self.written(span).contains('[') && !self.written(span).contains(',') => Value::never(),
            Value::List(list) if list.is_exact() && list.items.iter().skip(1).all(is_html) => {
                list.items.first().map_or(Value::never(), |body| body.value.clone())
            }
            _ => option.clone(),
        });
        let is_text = |option: &&Value| match option {
            Value::Opaque(part) => {
                part.fields.is_empty()
                    && !(part.is(Marks::PARSED) && part.op() != "index")
                    && !matches!(part.op(), "to_dict" | "json" | "get_json" | "args" | "form")
            }
            other => matches!(other, Value::Text(_)),
        };
        let value = Value::any_of(page.options().iter().filter(is_text).cloned());
        self.sink(Danger::Html, &"return".into(), Argument::positional(value, span), span);
    }

    pub(super) fn sink(&mut self, danger: Danger, name: &Name, argument: Argument, span: Span) {
        if matches!(danger, Danger::Url | Danger::Redirect) && argument.value.is_tainted() {
            // What stands before outside data decides whether that can choose the host.
            let starts = argument.value.options().iter().filter_map(|option| option.parts().first()?.hole().cloned());
            starts.filter(|start| !start.is_tainted()).collect::<Vec<_>>().iter().for_each(|start| self.doubt(start));
        }
        let parts = exposed(&argument.value, danger);
        if !parts.is_empty() || argument.value.is_tainted() {
            self.report(danger, name, argument, parts, span);
        }
    }

    /// `parts` are those of the argument that are not proved harmless.
    pub(super) fn report(
        &mut self,
        danger: Danger,
        name: &Name,
        argument: Argument,
        mut parts: Vec<Rc<Opaque>>,
        span: Span,
    ) {
        if !(danger.needs_proof() && self.is_at_root()) {
            parts.retain(|part| part.is_tainted());
            if !argument.value.is_tainted() {
                return;
            }
        }
        for part in parts.iter().filter(|part| !part.is_tainted()) {
            self.doubt(part);
            self.round.doubts.extend(part.lineage().take(3).map(|step| mix(step.id, "checked")));
        }
        self.emit(span, What::Sink(Sink { danger, name: name.clone(), argument, exposed: worst(&parts) }));
    }
}

fn argument_of(row: &tables::Sink, call: &Invocation) -> Option<Argument> {
    let first = call.pick(row.argument.as_str())?;
    let Some(start) = row.argument.rest() else { return Some(first.clone()) };
    let rest = call.args.iter().filter(|arg| arg.is_positional()).skip(start);
    let value = List::default().extended(rest.map(|arg| Item { value: arg.value.clone(), many: arg.name.is_some() }));
    Some(Argument::positional(value, first.span.to(call.args.last()?.span)))
}
