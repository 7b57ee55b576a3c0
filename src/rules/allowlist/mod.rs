//! `dangerous-allowlist-entry`, `allowlist-bypass` and `weak-allowlist-match`.

mod danger;
mod programs;

pub use danger::{Danger, danger};
pub use programs::Tier;

use crate::finding::Finding;
use crate::lower::model::Expr;
use crate::source::{Source, Span};

/// Checks settings files and Markdown. Called on every file; `exhaustive` turns its own triage off.
pub fn check_settings(source: &Source, exhaustive: bool) -> Vec<Finding> {
    Vec::new()
}

/// Whether `check_code` can find anything in this Python, Rust or shell-holding file. A cheap search of the text.
pub fn concerns(source: &Source) -> bool {
    false
}

/// Checks a file that `concerns` picked, or with `--exhaustive` any file. `items` are all the file's
/// statements, classes with their members, as in `Inventory::items`; for a shell-holding file, those of all its scripts.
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
