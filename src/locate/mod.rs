//! Gives findings their lines, redacted excerpts and fingerprints.

use crate::finding::Finding;
use crate::source::{FileName, Source};

/// A stretch of a file's decoded text. A file of ordinary size is one piece.
pub struct Piece {
    pub source: Source,
    /// The offset of `source.text` in the whole text, and the line and UTF-16 column there, from 1.
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}

/// Hands a file's text to the callback in overlapping pieces, in order; none if it cannot be read.
pub type PieceReader<'a> = &'a (dyn Fn(&FileName, &mut dyn FnMut(Piece)) + Sync);

/// A finding that is ready to be printed: no text in it holds a secret.
#[derive(Clone, Debug)]
pub struct Located {
    pub finding: Finding,
    pub line: usize,
    /// A hash of the rule and the redacted code, free of path, line numbers and indentation.
    pub key: String,
}

/// Sorts by file, place and rule.
pub fn locate(findings: Vec<Finding>, read: PieceReader<'_>) -> Vec<Located> {
    Vec::new()
}
