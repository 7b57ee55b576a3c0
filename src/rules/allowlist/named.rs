//! A list by its name, whatever it lists.

use super::bindings::{Binding, Bindings, How, Value};
use super::contents::Contents;
use super::formats::{self, directives, sudoers};
use crate::lower::model::Expr;
use crate::source::{Language, Source, Span};

/// The entries of a list, for `verify`.
#[derive(Debug, Default)]
pub struct NamedList {
    pub entries: Vec<(String, Span)>,
    /// The places where something that is not a literal goes into the list.
    pub unknown: Vec<Span>,
}

/// The list, set or dict called `name` in `items` (all of a code file's), in a settings file, or, for the name `allow`,
/// in a policy's `allow::` lines. `outer.name` picks one by the key or class around it.
pub fn named_list(source: &Source, items: &[&Expr], name: &str) -> Option<NamedList> {
    let mut parts = Vec::new();
    let written = match source.language {
        Language::Markdown => directives::entries(source, name),
        Language::Sudoers => sudoers::alias(source, name),
        _ => None,
    };
    parts.extend(written.map(|entries| Contents { entries, ..Contents::default() }));
    let settings = formats::lower(source);
    let bindings = Bindings::new(source, &items.iter().copied().chain(&settings.body).collect::<Vec<_>>());
    for (index, group) in bindings.groups.iter().enumerate() {
        let is_list = |binding: &Binding<'_>| !matches!(binding.value, Value::Unknown) && is_called(binding, name);
        let Some(binding) = group.iter().find(|binding| is_list(binding)) else { continue };
        let mut contents = Contents::of_group(&bindings, index);
        if !bindings.is_defined(index) {
            contents.unknown.push(binding.span);
        }
        if binding.how != How::Setter || !contents.entries.is_empty() {
            parts.push(contents);
        }
    }
    // What could not be read may hold the list, or more of it.
    let gap = settings.first_error.or(settings.limit.map(|_| Span::default()));
    let gap = gap.filter(|_| source.text.contains(name.rsplit('.').next().unwrap_or(name)));
    if parts.is_empty() && gap.is_none() {
        return None;
    }
    let mut list = NamedList { entries: Vec::new(), unknown: Vec::from_iter(gap) };
    for part in parts {
        list.entries.extend(part.entries.into_iter().chain(part.narrowed).map(|entry| (entry.text, entry.span)));
        list.unknown.extend(part.unknown);
    }
    list.entries.sort_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
    list.entries.dedup();
    list.unknown.sort();
    list.unknown.dedup();
    Some(list)
}

fn is_called(binding: &Binding<'_>, name: &str) -> bool {
    let outer = name.strip_suffix(binding.name).and_then(|path| path.strip_suffix('.').or(path.strip_suffix("::")));
    binding.name == name
        || outer.is_some_and(|outer| outer == binding.outer || outer.rsplit(['.', ':']).next() == Some(binding.outer))
}
