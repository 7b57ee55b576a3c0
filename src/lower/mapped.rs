//! Text that was cut out of a file, and remembers where each piece of it came from.

use std::ops::Range;

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Mapped {
    pub text: String,
    pub places: Places,
}

/// The pieces of a text, in order.
#[derive(Clone, Debug, Default)]
pub struct Places(Vec<Piece>);

#[derive(Clone, Copy, Debug)]
struct Piece {
    at: usize,
    from: Span,
    /// The piece is the file's text byte for byte. Otherwise all of it stands for all of `from`.
    verbatim: bool,
}

impl Places {
    /// Where `range` of the text is in the file.
    pub fn span(&self, range: Range<usize>) -> Span {
        let edge = |byte: usize| {
            let piece = self.0[..self.0.partition_point(|piece| piece.at <= byte)].last()?;
            let start = (piece.from.start + byte - piece.at).min(piece.from.end);
            Some(if piece.verbatim { Span::new(start, (start + 1).min(piece.from.end)) } else { piece.from })
        };
        let start = edge(range.start).unwrap_or_default().start;
        let end = if range.is_empty() { start } else { edge(range.end - 1).unwrap_or_default().end };
        Span::new(start, end.max(start))
    }

    fn add(&mut self, piece: Piece) {
        match self.0.last_mut() {
            Some(last) if last.verbatim && piece.verbatim && last.from.end == piece.from.start => {
                last.from.end = piece.from.end;
            }
            _ => self.0.push(piece),
        }
    }
}

impl Mapped {
    pub fn copy_of(file: &str, range: Range<usize>) -> Self {
        let mut this = Self::default();
        this.copy(file, range);
        this
    }

    /// Adds a part of the file as it stands.
    pub fn copy(&mut self, file: &str, range: Range<usize>) {
        if !range.is_empty() {
            self.places.add(Piece { at: self.text.len(), from: range.clone().into(), verbatim: true });
            self.text.push_str(&file[range]);
        }
    }

    /// Adds text that stands for `from`, such as the meaning of an escape.
    pub fn put(&mut self, text: &str, from: Span) {
        if !text.is_empty() {
            self.places.add(Piece { at: self.text.len(), from, verbatim: false });
            self.text.push_str(text);
        }
    }

    pub fn put_char(&mut self, character: char, from: Span) {
        self.put(character.encode_utf8(&mut [0; 4]), from);
    }

    /// Adds a part of other text from the same file.
    pub fn append(&mut self, text: &str, places: &Places, range: Range<usize>) {
        let pieces = &places.0;
        let first = pieces.partition_point(|piece| piece.at <= range.start).saturating_sub(1);
        for (index, piece) in pieces.iter().enumerate().skip(first).take_while(|(_, piece)| piece.at < range.end) {
            let end = pieces.get(index + 1).map_or(range.end, |next| next.at.min(range.end));
            let part = piece.at.max(range.start)..end;
            if !part.is_empty() {
                self.places.add(Piece { at: self.text.len(), from: places.span(part.clone()), ..*piece });
                self.text.push_str(&text[part]);
            }
        }
    }

    pub fn extend(&mut self, other: &Mapped, range: Range<usize>) {
        self.append(&other.text, &other.places, range);
    }

    /// Adds `value`, which is what is left of the file's text at `from` without its quotes, escapes and indentation.
    pub fn align(&mut self, value: &str, file: &str, from: Span) {
        /// How much markup may lie between two characters of the value.
        const REACH: usize = 200;
        let mut at = from.start;
        for character in value.chars() {
            let ahead = file.get(at..from.end).unwrap_or_default().char_indices().take(REACH);
            let reach = if character.is_whitespace() { 2 } else { REACH };
            match ahead.take(reach).find(|(_, found)| *found == character) {
                Some((skipped, _)) => {
                    at += skipped + character.len_utf8();
                    self.copy(file, at - character.len_utf8()..at);
                }
                None => self.put_char(character, Span::new(at, at)),
            }
        }
    }
}
