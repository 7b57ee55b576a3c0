//! Gets a tree out of a document with syntax errors. The grammar gives up at the first, and loses all after it.
//!
//! The parser is shown a copy of the same length, in which the broken lines are masked. Values are still read from
//! the real text, so `run: echo "a: b"` has the meaning that its author had in mind.

use std::ops::Range;

use tree_sitter::Tree;

use crate::parse::syntax::{self, Grammar};
use crate::source::Span;

/// In one file. Each takes a binary search over the lines, with a parse at each step.
pub const MAX_REPAIRS: usize = 12;
const MAX_BYTES: usize = 128 << 10;

/// The tree, and the first broken line.
pub fn parse(text: &str, repairs_left: &mut usize) -> Option<(Tree, Span)> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let lines = text.split_inclusive('\n').scan(0, |start, line| {
        let at = std::mem::replace(start, *start + line.len());
        Some(at + line.len() - line.trim_start().len()..at + line.trim_end().len())
    });
    let lines: Vec<Range<usize>> = lines.filter(|line| !line.is_empty()).collect();
    let (mut copy, mut next, mut first) = (text.to_owned(), 0, None);
    while *repairs_left > 0 {
        *repairs_left -= 1;
        next += lines[next..].partition_point(|line| sound(&copy[..line.end]).is_some());
        let line = lines.get(next)?.clone();
        let first = *first.get_or_insert(Span::from(line.clone()));
        let value = text[line.clone()].find(": ").map_or(line.end, |colon| line.start + colon + 2)..line.end;
        copy.replace_range(value.clone(), &"x".repeat(value.len()));
        if sound(&copy[..line.end]).is_none() {
            let whole = text[..line.start].rfind('\n').map_or(0, |at| at + 1)..line.end;
            copy.replace_range(whole.clone(), &" ".repeat(whole.len()));
        }
        next += 1;
        if let Some(tree) = sound(&copy) {
            return Some((tree, first));
        }
    }
    None
}

fn sound(text: &str) -> Option<Tree> {
    syntax::parse(Grammar::Yaml, text).ok().filter(|tree| !tree.root_node().has_error())
}
