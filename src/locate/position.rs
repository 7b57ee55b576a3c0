//! Byte offsets to lines and columns.

use crate::source::{Piece, Span};

/// Both count from 1, and the column in UTF-16 units, as editors and code scanning do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Default for Position {
    fn default() -> Self {
        Self { line: 1, column: 1 }
    }
}

/// `end` is just past the last character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub start: Position,
    pub end: Position,
}

/// The positions of many offsets, found in one pass however long the lines are.
pub struct Positions(Vec<(usize, Position)>);

impl Positions {
    /// The spans lie on character boundaries of the piece's text.
    pub fn new(piece: &Piece, spans: impl Iterator<Item = Span>) -> Self {
        let mut offsets: Vec<usize> = spans.flat_map(|span| [span.start, span.end]).collect();
        offsets.sort_unstable();
        offsets.dedup();
        let (mut reached, mut position) = (0, Position { line: piece.line, column: piece.column });
        let advance = |offset: usize| {
            let mut passed = &piece.source.text[reached..offset];
            if let Some(last) = memchr::memrchr(b'\n', passed.as_bytes()) {
                position.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count();
                position.column = 1;
                passed = &passed[last + 1..];
            }
            position.column += if passed.is_ascii() { passed.len() } else { passed.encode_utf16().count() };
            reached = offset;
            (offset, position)
        };
        Self(offsets.into_iter().map(advance).collect())
    }

    /// The region of one of the spans that this was made from.
    pub fn region(&self, span: Span) -> Region {
        let at = |offset: usize| self.0[self.0.partition_point(|(known, _)| *known < offset)].1;
        Region { start: at(span.start), end: at(span.end) }
    }
}
