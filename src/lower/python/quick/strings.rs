//! String literals, and the expressions inside f-strings.

use super::Parser;
use super::tokens::Class;
use crate::lower::model::{Expr, Kind};
use crate::lower::python::forms;
use crate::source::Span;

impl Parser<'_> {
    /// One literal, or several side by side.
    pub(super) fn string(&mut self) -> Option<Expr> {
        let (start, mut pieces, mut text) = (self.start(), Vec::new(), String::new());
        while self.peek().class == Class::Text {
            let (literal, written) = (self.peek().span, self.take());
            let (prefix, quoted) = written.split_at(written.find(['\'', '"'])?);
            let width =
                if quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''")) { 3 } else { 1 };
            let (mut at, end) = (literal.start + prefix.len() + width, literal.end - width);
            while let Some(open) = prefix.contains(['f', 'F']).then(|| self.next_field(at, end)).flatten() {
                text.push_str(&forms::content(&self.text[at..open], prefix));
                pieces.push(Expr::new(Kind::Str(std::mem::take(&mut text).into()), literal));
                let (field, after) = self.field(open, end).filter(|_| !self.text[..open].ends_with("\\N"))?;
                pieces.push(field);
                at = after;
            }
            text.push_str(&forms::content(&self.text[at..end], prefix));
        }
        let last = self.expr(Kind::Str(text.into()), start);
        if pieces.is_empty() {
            return Some(last);
        }
        pieces.push(last);
        Some(self.expr(Kind::Format(pieces), start))
    }

    /// The next `{` that is not doubled.
    fn next_field(&self, mut at: usize, end: usize) -> Option<usize> {
        loop {
            at += self.text.get(at..end)?.find('{')?;
            if !self.text[at + 1..end].starts_with('{') {
                return Some(at);
            }
            at += 2;
        }
    }

    /// The field that opens at `open`, and where it ends.
    fn field(&self, open: usize, end: usize) -> Option<(Expr, usize)> {
        let length = self.text[open..end].find('}')?;
        let (inside, after) = (&self.text[open + 1..open + length], open + length + 1);
        if inside.contains(['{', '#', '\\']) {
            return None;
        }
        let mut inner = Parser::new(self.text, Span::new(open + 1, after - 1), 1)?;
        inner.depth = self.depth;
        let value = inner.expression().filter(|value| !matches!(value.kind, Kind::Assign(_) | Kind::Function(_)))?;
        let rest = self.text[inner.start()..after - 1].trim_end();
        let (conversion, spec) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
        matches!(conversion, "" | "!r" | "!s" | "!a")
            .then(|| (forms::interpolation(value, conversion, spec, Span::new(open, after)), after))
    }
}
