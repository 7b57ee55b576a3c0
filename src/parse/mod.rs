//! Text to syntax trees, on demand and within limits.

pub mod syntax;

use crate::source::{Source, Span};

/// The `#[cfg(test)]` items and `#[test]` functions of a Rust file.
pub fn test_spans(source: &Source) -> Vec<Span> {
    Vec::new()
}
