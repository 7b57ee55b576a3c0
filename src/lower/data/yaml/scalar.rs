//! The value of a scalar in any of YAML's five styles.

use std::ops::Range;

use crate::lower::mapped::Mapped;
use crate::source::Span;

/// The text of the scalar node at `span`, with the place of each piece.
pub fn scalar(file: &str, span: Span) -> Mapped {
    let inside =
        |quote: char| span.start + 1..(span.end - usize::from(file[..span.end].ends_with(quote))).max(span.start + 1);
    match file[span.range()].as_bytes().first() {
        Some(b'|' | b'>') => block(file, span),
        Some(b'"') => flow(file, inside('"'), Some(b'"')),
        Some(b'\'') => flow(file, inside('\''), Some(b'\'')),
        _ => flow(file, span.range(), None),
    }
}

fn flow(file: &str, range: Range<usize>, quote: Option<u8>) -> Mapped {
    let bytes = &file.as_bytes()[..range.end];
    let blanks = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let mut value = Mapped::default();
    let (mut copied, mut at) = (range.start, range.start);
    while let Some(&byte) = bytes.get(at) {
        let (meaning, end) = match (byte, quote) {
            (b'\'', Some(b'\'')) => ("'".to_owned(), (at + 2).min(range.end)),
            (b'\\', Some(b'"')) if bytes.get(at + 1) == Some(&b'\n') => {
                let end = blanks(at + 1);
                ("\n".repeat(file[at..end].matches('\n').count() - 1), end)
            }
            (b'\\', Some(b'"')) => {
                let (character, length) = escape(&file[at + 1..range.end]);
                (character.to_string(), at + 1 + length)
            }
            _ if byte.is_ascii_whitespace() => {
                let end = blanks(at);
                match file[at..end].matches('\n').count() {
                    0 => {
                        at = end;
                        continue;
                    }
                    1 => (" ".to_owned(), end),
                    breaks => ("\n".repeat(breaks - 1), end),
                }
            }
            _ => {
                at += 1;
                continue;
            }
        };
        value.copy(file, copied..at);
        value.put(&meaning, Span::new(at, end));
        (copied, at) = (end, end);
    }
    value.copy(file, copied..range.end);
    value
}

/// The character that the text after a backslash stands for, and the length of that text.
fn escape(text: &str) -> (char, usize) {
    let Some(first) = text.chars().next() else { return ('\\', 0) };
    let code = |digits: usize| {
        let number = text.get(1..=digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        number.and_then(char::from_u32).map_or((first, 1), |character| (character, digits + 1))
    };
    let character = match first {
        'x' => return code(2),
        'u' => return code(4),
        'U' => return code(8),
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        'e' => '\x1b',
        'N' => '\u{85}',
        '_' => '\u{a0}',
        'L' => '\u{2028}',
        'P' => '\u{2029}',
        other => other,
    };
    (character, first.len_utf8())
}

fn block(file: &str, span: Span) -> Mapped {
    let (header, body) = file[span.range()].split_once('\n').unwrap_or((&file[span.range()], ""));
    let header = header.split_whitespace().next().unwrap_or_default();
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    // An explicit indentation can only make the lines start with more blanks, which no reader here minds.
    let indent = body.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or_default();
    let mut value = Mapped::default();
    let mut at = span.end - body.len();
    let (mut breaks, mut last_folds) = (0, false);
    for line in body.split('\n') {
        if line.len() > indent || !line.trim().is_empty() {
            let folds = header.starts_with('>') && !line[indent.min(indent_of(line))..].starts_with([' ', '\t']);
            let gap = match (last_folds && folds, breaks) {
                (true, 1) => " ".to_owned(),
                (true, _) => "\n".repeat(breaks - 1),
                (false, _) => "\n".repeat(breaks),
            };
            value.put(&gap, Span::new(at - 1, at - 1));
            value.copy(file, at + indent.min(indent_of(line))..at + line.len());
            (breaks, last_folds) = (0, folds);
        }
        breaks += 1;
        at += line.len() + 1;
    }
    if !header.contains('-') && !value.text.is_empty() {
        value.put("\n", Span::new(span.end, span.end));
    }
    value
}
