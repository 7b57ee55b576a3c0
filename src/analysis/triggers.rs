//! Turns the tables into triggers, and a file's triggers into the items to run.

use std::rc::Rc;

use super::Root;
use crate::flow::home::Home;
use crate::flow::safety::Danger;
use crate::flow::tables::{Condition, Tables, expand, is_near, last_segment};
use crate::flow::value::Value;
use crate::rules::code::may_fail_open;
use crate::source::{Language, Source};
use crate::triage::imports::Imports;
use crate::triage::words::word_at;
use crate::triage::{Cue, Hit, Needs, Triggers};

pub fn of(tables: &Tables, language: Language) -> Triggers {
    let (mut triggers, rows) = (Triggers::default(), &tables.rows);
    let is_member = |name: &String| {
        name.starts_with('.')
            || name.contains('*')
            || name.rsplit_once('.').is_some_and(|(owner, _)| rows.types.contains_key(owner))
    };
    let names =
        |patterns: &[String]| patterns.iter().flat_map(|pattern| expand(pattern)).partition::<Vec<_>, _>(is_member);
    let mut add_calls = |calls: &[String], when: &Option<Condition>, near: &[String], end: &str| {
        let (members, exact) = names(calls);
        let keywords = when.as_ref().filter(|_| !members.is_empty()).and_then(keyword_cues);
        let cues = keywords
            .unwrap_or_else(|| members.iter().map(|name| Cue::new(&format!(".{}{end}", last_segment(name)))).collect());
        let beside = Vec::from_iter((end == "(!").then(|| tables.words("sql").to_vec()));
        triggers.add(cues, exact, Needs { near: near.to_vec(), beside, ..Needs::default() });
    };
    for sink in rows.sink.iter().filter(|sink| sink.kind.needs_proof()) {
        add_calls(&sink.calls, &sink.when, &sink.near, if sink.kind == Danger::Sql { "(!" } else { "(" });
    }
    rows.misuse.iter().for_each(|row| add_calls(&row.calls, &row.when, &row.near, "("));
    for row in rows.misuse.iter().filter(|row| !row.settings.is_empty()) {
        let cues = row
            .settings
            .iter()
            .flat_map(|pattern| expand(pattern))
            .map(|name| setting_cue(last_segment(&name), row.when.as_ref()));
        triggers.add(cues, [], Needs { near: row.near.clone(), ..Needs::default() });
    }

    // A source that is a member of a library's type is found from where a value of that type is made.
    let (members, mut sources) = names(&rows.source.iter().flat_map(|row| row.names.clone()).collect::<Vec<_>>());
    sources
        .extend(rows.carriers.iter().filter_map(|carrier| rows.types.get(carrier)).flat_map(|makers| names(makers).1));
    sources.extend(rows.objects.iter().filter(|object| object.ends_with(".request")).cloned());
    triggers.add(
        members.iter().filter(|name| name.starts_with('.')).map(|name| Cue::new(name)),
        sources,
        Needs::default(),
    );

    for row in &rows.trigger {
        let imports = row
            .imports
            .iter()
            .flat_map(|word| if word == "@frameworks" { rows.frameworks.clone() } else { vec![word.clone()] });
        let beside =
            row.beside.iter().map(|texts| texts.split('|').flat_map(|text| spelled_out(text, tables)).collect());
        let needs = Needs {
            imports: imports.collect(),
            files: row.files.clone(),
            beside: beside.collect(),
            ..Needs::default()
        };
        triggers.add(
            row.words.iter().map(|word| Cue::new(word)),
            row.calls.iter().flat_map(|pattern| expand(pattern)),
            needs,
        );
    }
    let (keyword, error_paths) = if language == Language::Python {
        ("def ", &["except", "suppress(", "finally"][..])
    } else {
        ("fn ", &["Err(", "Ok(", "_or(", "_or_else(", "is_err"][..])
    };
    let beside = vec![error_paths.iter().map(|text| (*text).to_owned()).collect()];
    triggers.add([Cue::new(keyword)], [], Needs { is_definition: true, beside, ..Needs::default() });
    triggers
}

/// `@list` is each word of a vocabulary, and `@list"` each with a quote after it.
fn spelled_out(text: &str, tables: &Tables) -> Vec<String> {
    match text.strip_prefix('@').map(|list| list.strip_suffix('"').map_or((list, false), |list| (list, true))) {
        Some((list, true)) => {
            tables.words(list).iter().flat_map(|word| [format!("{word}\""), format!("{word}'")]).collect()
        }
        Some((list, false)) => tables.words(list).to_vec(),
        None => vec![text.to_owned()],
    }
}

/// A method that matters only with some keyword is found by that keyword, which is rarer.
fn keyword_cues(when: &Condition) -> Option<Vec<Cue>> {
    let keywords = when.argument.as_str().split('|');
    let is_needed =
        !when.is.iter().any(|word| word == "absent") && keywords.clone().all(|word| word.len() > 1 && word != "self");
    is_needed.then(|| keywords.map(|keyword| setting_cue(keyword, Some(when))).collect())
}

fn setting_cue(name: &str, when: Option<&Condition>) -> Cue {
    let constants = [("True", Value::Bool(true)), ("False", Value::Bool(false)), ("None", Value::None)];
    let harmless = constants.into_iter().filter(|(_, value)| when.is_some_and(|when| !when.accepts(value)));
    Cue::new(&format!("{name}=")).unless_given(harmless.map(|(written, _)| written).collect())
}

/// The triggers of a file, without those that the file as a whole rules out.
pub fn hits<'a>(triggers: &'a Triggers, source: &Source, imports: &Imports, tables: &Tables) -> Vec<Hit<'a>> {
    let text = &source.text;
    let mut hits = triggers.find(text, imports);
    hits.retain(|hit| {
        let after_keyword = || hit.offset + word_at(text, hit.offset).len() + 1;
        !hit.needs.is_definition || may_fail_open(word_at(text, after_keyword()), tables)
    });
    let mut verdicts = Vec::<(&Needs, bool)>::new();
    hits.retain(|hit| {
        let needs = hit.needs;
        verdicts.iter().find(|(known, _)| std::ptr::eq(*known, needs)).map(|(_, is_met)| *is_met).unwrap_or_else(|| {
            let is_met = is_near(&needs.near, text) && is_near(&needs.files, &source.name.path().to_string_lossy());
            verdicts.push((needs, is_met));
            is_met
        })
    });
    hits
}

pub fn roots(file: &Rc<Home>, hits: &[Hit<'_>]) -> Vec<Root> {
    let (mut roots, mut ruled_out) = (Vec::<Root>::new(), Vec::<(usize, *const Needs)>::new());
    for hit in hits
        .iter()
        .filter(|hit| !file.module.is_prose(hit.offset) && (hit.may_be_text || !file.module.is_in_string(hit.offset)))
    {
        if roots.last().is_some_and(|(home, at)| hit.offset < home.scope.items[*at].span.end) {
            continue;
        }
        let Some((home, at)) = file.item_at(hit.offset) else { continue };
        let span = home.scope.items[at].span;
        ruled_out.retain(|(start, _)| *start == span.start);
        if ruled_out.contains(&(span.start, hit.needs)) {
            continue;
        }
        if hit.needs.is_met_in(file.module.source.slice(span)) {
            roots.push((home, at));
        } else {
            ruled_out.push((span.start, hit.needs));
        }
    }
    roots
}
