//! Finds where a file's items begin and end without parsing it, so that each can be parsed alone.

mod python;
mod rust;

use crate::source::{Language, Source, Span};

/// Classes and modules nested deeper than this leave the outline in doubt.
const MAX_NESTING: usize = 32;

#[derive(Debug, Default)]
pub struct Outline {
    pub items: Vec<Item>,
    /// Comments and docstrings, in order.
    pub prose: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    /// A class, or an `impl`, `trait` or `mod` with a body.
    Container,
    Statement,
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// With its decorators or attributes.
    pub span: Span,
    /// Where they end.
    pub keyword: usize,
    /// Empty for a statement.
    pub name: Span,
    /// Where a container's header ends: after its `:` or `{`.
    pub body: usize,
    pub children: Vec<Item>,
}

/// `None` when in doubt: a string or a bracket is not closed, or the indentation makes no sense.
pub fn scan(source: &Source) -> Option<Outline> {
    match source.language {
        Language::Python => python::scan(&source.text),
        Language::Rust => rust::scan(&source.text),
        _ => None,
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The identifier that starts at `at`, which may be empty.
pub fn word_at(text: &str, at: usize) -> &str {
    let rest = text.get(at..).unwrap_or_default();
    &rest[..rest.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(rest.len())]
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |length| from + length)
}
