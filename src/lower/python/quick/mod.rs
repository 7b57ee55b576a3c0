//! A shortcut for single items of ordinary Python, which reads them several times as fast as tree-sitter does.
//!
//! It gives the same model or none. At an error, at rare syntax such as `match`, and at great depth it gives up, and the
//! item goes to tree-sitter, which `--exhaustive` uses for everything.

mod expressions;
mod statements;
mod strings;
#[cfg(test)]
mod tests;
mod tokens;

use self::tokens::{Class, Token};
use crate::lower::model::{Expr, Kind};
use crate::source::Span;

/// How deep the model may get, which keeps the recursion here within any thread's stack.
const MAX_DEPTH: usize = 120;

/// Reads `item` of `text`. With a `closing`, the item is a class's header.
pub fn lower(text: &str, item: Span, closing: &str) -> Option<Vec<Expr>> {
    let mut parser = Parser::new(text, item, 0)?;
    parser.is_header = !closing.is_empty();
    let mut code = Vec::new();
    parser.statements(parser.peek().column, &mut code)?;
    (parser.peek().class == Class::End).then_some(code)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    at: usize,
    /// Where the last token that was taken ends, not counting line ends.
    end: usize,
    depth: usize,
    is_header: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, code: Span, open_brackets: usize) -> Option<Self> {
        Some(Self {
            text,
            tokens: tokens::scan(text, code, open_brackets)?,
            at: 0,
            end: code.start,
            depth: 0,
            is_header: false,
        })
    }

    fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    fn start(&self) -> usize {
        self.peek().span.start
    }

    /// The next token as it is written, or the one `ahead` of it.
    fn word(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |token| &self.text[token.span.range()])
    }

    fn take(&mut self) -> &'a str {
        let (token, word) = (self.peek(), self.word(0));
        self.at += usize::from(token.class != Class::End);
        if token.class != Class::LineEnd {
            self.end = token.span.end;
        }
        word
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_next = self.word(0) == word;
        if is_next {
            self.take();
        }
        is_next
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    fn name(&mut self) -> Option<&'a str> {
        (self.peek().class == Class::Name).then(|| self.take())
    }

    /// Reads a part if `word` announces one.
    fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.eat(word) { read(self).map(Some) } else { Some(None) }
    }

    /// Reads parts with commas between them, through `close`.
    fn listed<T>(&mut self, close: &str, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut parts = Vec::new();
        while !self.eat(close) {
            parts.push(read(self)?);
            if self.word(0) != close {
                self.expect(",")?;
            }
        }
        Some(parts)
    }

    fn span(&self, start: usize) -> Span {
        Span::new(start, self.end)
    }

    fn expr(&self, kind: Kind, start: usize) -> Expr {
        Expr::new(kind, self.span(start))
    }

    /// Counts a level of the model, until the `nested` around it ends.
    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = self.depth;
        self.descend()?;
        let result = crate::parse::syntax::deeper(|| read(self));
        self.depth = outer;
        result
    }
}
