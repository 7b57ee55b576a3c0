//! The table of `rules/workflow-contexts.toml`, which explains the fields.

use std::sync::LazyLock;

use serde::Deserialize;

use super::expression::Reference;

/// Who chooses a text, the most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Chooser {
    Member,
    Caller,
    Outsider,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Context {
    pub chooser: Chooser,
    pub what: String,
    objects: Option<String>,
    fields: String,
}

#[derive(Deserialize)]
struct Table {
    context: Vec<Context>,
}

/// The free text that a reference into the `github` context yields, if any.
pub fn find(reference: &Reference) -> Option<&'static Context> {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        toml::from_str(include_str!("../../../rules/workflow-contexts.toml")).expect("the table of contexts is valid")
    });
    TABLE.context.iter().find(|context| {
        context.objects.as_deref().unwrap_or_default().split(' ').any(|object| {
            let path = |field| object.split_terminator('.').chain(str::split(field, '.'));
            context.fields.split(' ').any(|field| reaches(reference, path(field)))
        })
    })
}

fn reaches<'a>(reference: &Reference, pattern: impl Iterator<Item = &'a str>) -> bool {
    let mut path = reference.path[1..].iter();
    for expected in pattern {
        match path.next() {
            // An object prints as the word `Object`, unless it is serialised.
            None => return reference.is_serialised,
            Some(_) if expected == "**" => return true,
            Some(key) if key == expected || key == "*" || expected == "*" => {}
            Some(_) => return false,
        }
    }
    path.next().is_none()
}
