//! The few lines around a place, at a cost that does not grow with the length of the lines.

use std::ops::Range;

use crate::source::Span;

/// The most lines of the place itself. One line of context stands on either side.
const MAX_LINES: usize = 6;
/// A line of more bytes is cut, and the cut is marked with an ellipsis.
const WIDTH: usize = 160;
/// How much of a long line is kept before the place.
const LEAD: usize = 40;
/// How far the end of a line is looked for. Nothing is shown beyond a longer line.
const REACH: usize = 2048;

/// Redacted lines, not yet escaped for any output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub first_line: usize,
    /// With no line end after the last line.
    pub text: String,
    /// The part of `text` that the place covers.
    pub mark: Range<usize>,
}

impl Excerpt {
    /// `span` starts on line `line` of the file.
    pub fn new(text: &str, span: Span, line: usize) -> Option<Self> {
        text.get(span.range())?;
        let mut excerpt = Self { first_line: line, text: String::new(), mark: 0..0 };
        let line_start = start_of_line(text, span.start);
        if let Some(end) = line_start.and_then(|start| start.checked_sub(1))
            && let Some(start) = start_of_line(text, end).filter(|start| !text[*start..end].trim().is_empty())
        {
            excerpt.first_line -= 1;
            excerpt.push_line(text, start, span);
            excerpt.text.push('\n');
        }
        let fits = |start: &usize| {
            span.start - start <= WIDTH - 2 * LEAD || end_of_line(text, *start).is_some_and(|end| end - start <= WIDTH)
        };
        let mut start = line_start.filter(fits).unwrap_or_else(|| {
            excerpt.text.push('…');
            text.floor_char_boundary(span.start - LEAD)
        });
        let mark_start = excerpt.text.len() + span.start - start;
        excerpt.mark = mark_start..mark_start;
        for _ in 0..=MAX_LINES {
            excerpt.push_line(text, start, span);
            let is_context = start > span.end;
            let Some(next) = end_of_line(text, start).map(|end| end + 1).filter(|next| *next < text.len()) else {
                break;
            };
            if is_context || (next > span.end && text[next..].starts_with('\n')) {
                break;
            }
            excerpt.text.push('\n');
            start = next;
        }
        excerpt.text.truncate(excerpt.text.trim_end_matches('\n').len().max(excerpt.mark.end));
        Some(excerpt)
    }

    /// Adds the line's text from `start`, and extends the mark over its share of `span`.
    fn push_line(&mut self, text: &str, start: usize, span: Span) {
        let line_end = end_of_line(text, start).unwrap_or(usize::MAX);
        let end = text.floor_char_boundary(line_end.min(start + WIDTH));
        if start < span.end && span.start <= end {
            self.mark.end = self.text.len() + span.end.min(end) - start;
        }
        self.text.push_str(&text[start..end]);
        if end < line_end {
            self.text.push('…');
        }
    }

    /// Each line's number and text, and the part of that text which is marked.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str, Option<Range<usize>>)> {
        let mut next = 0;
        self.text.split('\n').zip(self.first_line..).map(move |(line, number)| {
            let (start, end) = (next, next + line.len());
            next = end + 1;
            let is_marked = self.mark.start <= end && start <= self.mark.end;
            (number, line, is_marked.then(|| self.mark.start.saturating_sub(start)..self.mark.end.min(end) - start))
        })
    }
}

fn start_of_line(text: &str, at: usize) -> Option<usize> {
    let from = at.saturating_sub(REACH);
    memchr::memrchr(b'\n', &text.as_bytes()[from..at]).map(|found| from + found + 1).or((from == 0).then_some(0))
}

fn end_of_line(text: &str, at: usize) -> Option<usize> {
    let to = text.len().min(at + REACH);
    memchr::memchr(b'\n', &text.as_bytes()[at..to]).map(|found| at + found).or((to == text.len()).then_some(to))
}
