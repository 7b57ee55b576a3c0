//! `secret/<kind>` and `sensitive-file`.

use crate::finding::Finding;
use crate::source::{Source, Span};

/// The `secret/<kind>` findings of any text. A file too large to hold is checked in overlapping pieces.
pub fn check(source: &Source) -> Vec<Finding> {
    Vec::new()
}

/// `sensitive-file`, given the findings of [`check`]. A binary file has empty text; `size` is its size in bytes.
pub fn check_sensitive(source: &Source, size: u64, secrets: &[Finding]) -> Option<Finding> {
    None
}

/// Every span of `source` that must not be printed, sorted: reported or not, suppressed or not.
pub fn spans_to_hide(source: &Source) -> Vec<Span> {
    Vec::new()
}

/// The id (without `secret/`) and title of each kind.
pub fn kinds() -> Vec<(&'static str, &'static str)> {
    Vec::new()
}
