//! Finds the carriers: the functions, fields and variables whose users the next pass must run.

use super::Engine;
use crate::finding::Label;
use crate::flow::home::Home;
use crate::flow::project::{Carrier, Summary};
use crate::flow::value::{Marks, Opaque, Origin, Value, mix};
use crate::lower::commands::{Input, launches};
use crate::triage::words::word_at;

impl Engine<'_> {
    /// Tells the other files of a module's variable that holds outside data or stands for a sink.
    pub(super) fn export_variables(&mut self) {
        let home = self.frame.home.clone();
        for (name, value) in self.state.variables.clone() {
            if !matches!(word_at(self.written(self.frame.context), 0), "import" | "from" | "use" | "pub") {
                self.export(mix(home.id, &name), &home, &name, &value);
            }
        }
    }

    /// Whether code that is given this value may have a fault, though it holds no trigger and the value no outside data.
    fn concerns_its_users(&self, value: &Value) -> bool {
        let callee = if let Value::Partial(partial) = value { &partial.0 } else { value };
        let is_sink = callee
            .options()
            .iter()
            .any(|one| one.has(Marks::SYMBOL) && one.api().is_some_and(|api| self.tables.spells_sink(api)));
        let is_about = |list| self.tables.mentions(list, self.written(self.frame.context));
        let starts_shell = |option: &Value| {
            let Value::List(list) = option else { return false };
            let words: Vec<_> = list.items.iter().map(|item| item.value.literal().unwrap_or("?")).collect();
            launches(&words).iter().any(|launch| {
                matches!(launch.runs, Some((_, Input::Words(_)))) || (launch.remote && launch.runs.is_some())
            })
        };
        match self.frame.function {
            _ if value.is_in_shared_folder() => true,
            _ if value.options().iter().any(starts_shell) => is_about("shells") || is_about("launchers"),
            None => is_sink,
            Some(_) if value.has(Marks::RANDOM) => {
                matches!(value, Value::Text(_) | Value::Opaque(_)) && is_about("alphabet")
            }
            Some(_) => value.find(|part| part.is(Marks::PARSED) && part.file.is_some()).is_some() && is_about("state"),
        }
    }

    pub(super) fn export(&mut self, id: u64, owner: &Home, name: &str, value: &Value) {
        if !self.is_at_root() {
            return;
        }
        let outside =
            value.find(|part| part.is_tainted() && part.taint.as_ref().is_some_and(|step| !step.by_parameter));
        let has_object =
            value.find(|part| part.is(Marks::CARRIER) && !matches!(part.origin, Origin::Parameter(_))).is_some();
        let is_fresh = self.knowledge.passes <= 1 || value.find(Opaque::is_from_request).is_some();
        if !(is_fresh && (outside.is_some() || has_object || self.concerns_its_users(value))) {
            return;
        }
        let summary = outside.and_then(|part| {
            let source = std::iter::successors(part.taint.as_deref(), |step| step.previous.as_deref()).last()?;
            let label = Label { place: source.place.clone(), text: source.text.clone() };
            Some(Summary { source: label, outside: source.outside, safe: Opaque::blend([value]).safe })
        });
        let (file, class) = (owner.module.source.name.clone(), owner.is_class().then(|| owner.name().to_owned()));
        self.round.outcome.carriers.push(Carrier { id, file, name: name.to_owned(), class, summary });
    }
}
