//! `dangerous-allowlist-entry`, `allowlist-bypass` and `weak-allowlist-match`.

use crate::finding::Finding;
use crate::lower::model::Expr;
use crate::source::{Source, Span};

/// Checks settings files and Markdown. Called on every file; `exhaustive` turns its own triage off.
pub fn check_settings(source: &Source, exhaustive: bool) -> Vec<Finding> {
    Vec::new()
}

/// Offsets in a Python, Rust or shell-holding file whose items `check_code` needs. Called on every such file.
pub fn triggers(source: &Source) -> Vec<usize> {
    Vec::new()
}

/// Checks the items (functions, methods, statements at module or class level, whole scripts) that hold a trigger. With
/// `--exhaustive` it gets all the file's items, and must find the same.
pub fn check_code(source: &Source, items: &[&Expr]) -> Vec<Finding> {
    Vec::new()
}

/// The entries of a list, for `verify`.
pub struct NamedList {
    pub entries: Vec<(String, Span)>,
    /// The places where something that is not a literal goes into the list.
    pub unknown: Vec<Span>,
}

/// The list, set or dict called `name` in `items` (all of a code file's), in a settings file, or, for the name `allow`,
/// in a policy's `allow::` lines.
pub fn named_list(source: &Source, items: &[&Expr], name: &str) -> Option<NamedList> {
    None
}
