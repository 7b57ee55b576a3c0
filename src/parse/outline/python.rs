//! Python's outline, from its logical lines and their indentation.

use super::{Item, ItemKind, MAX_NESTING, Outline, line_end, word_at};
use crate::source::Span;

struct Line {
    indent: usize,
    span: Span,
}

pub fn scan(text: &str) -> Option<Outline> {
    let mut outline = Outline::default();
    let lines = logical_lines(text.as_bytes(), &mut outline)?;
    if lines.first().is_some_and(|line| line.indent > 0) {
        return None;
    }
    Some(Outline { items: items(text, &lines, 0)?, ..outline })
}

static MATTERS: [bool; 256] = {
    let (mut table, special, mut index) = ([false; 256], b"\n#'\"\\()[]{}", 0);
    while index < special.len() {
        table[special[index] as usize] = true;
        index += 1;
    }
    table
};

fn logical_lines(bytes: &[u8], Outline { prose, strings, .. }: &mut Outline) -> Option<Vec<Line>> {
    let mut lines = Vec::with_capacity(bytes.len() / 48);
    let mut at = 0;
    while at < bytes.len() {
        let indent = bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | 0x0c)).count();
        let start = at + indent;
        let (mut depth, mut end) = (0usize, None);
        at = start;
        loop {
            at += bytes[at..].iter().position(|byte| MATTERS[*byte as usize]).unwrap_or(bytes.len() - at);
            match bytes.get(at) {
                None if depth > 0 => return None,
                None => break,
                Some(b'\n') if depth == 0 => break,
                Some(b'#') => {
                    let comment = Span::new(at, line_end(bytes, at));
                    end = end.or((depth == 0).then_some(at));
                    prose.push(comment);
                    at = comment.end;
                }
                Some(b'\'' | b'"') => {
                    let after = string_end(bytes, at)?;
                    let opens_line = at == start || (at == start + 1 && bytes[start] == b'r');
                    if opens_line && matches!(bytes.get(after), None | Some(b'\n')) {
                        prose.push(Span::new(at, after));
                    } else if !bytes[at.saturating_sub(2)..at].iter().any(|prefix| b"fFtT".contains(prefix)) {
                        strings.push(Span::new(at, after));
                    }
                    at = after;
                }
                Some(b'\\') => at = bytes.len().min(at + 2),
                Some(b'(' | b'[' | b'{') => (depth, at) = (depth + 1, at + 1),
                Some(b')' | b']' | b'}') => (depth, at) = (depth.checked_sub(1)?, at + 1),
                Some(_) => at += 1,
            }
        }
        let end = start + bytes[start..end.unwrap_or(at)].trim_ascii_end().len();
        if end > start {
            lines.push(Line { indent, span: Span::new(start, end) });
        }
        at += 1;
    }
    Some(lines)
}

/// Where the literal whose quote is at `open` ends.
pub fn string_end(bytes: &[u8], open: usize) -> Option<usize> {
    let quote = bytes[open];
    let width = if bytes[open..].starts_with(&[quote; 3]) { 3 } else { 1 };
    let stop = if width == 3 { quote } else { b'\n' };
    let mut at = open + width;
    loop {
        at += memchr::memchr3(quote, b'\\', stop, bytes.get(at..)?)?;
        match bytes[at] {
            b'\\' => at += 2,
            b'\n' => return None,
            _ if bytes[at..].starts_with(&[quote; 3][..width]) => return Some(at + width),
            _ => at += 1,
        }
    }
}

fn items(text: &str, lines: &[Line], nesting: usize) -> Option<Vec<Item>> {
    let mut found = Vec::new();
    let mut rest = lines;
    while let Some(first) = rest.first() {
        if first.indent != lines[0].indent || nesting > MAX_NESTING {
            return None;
        }
        let head = rest.iter().position(|line| text.as_bytes()[line.span.start] != b'@')?;
        let continues = |line: &&Line| {
            line.indent > first.indent
                || matches!(word_at(text, line.span.start), "else" | "elif" | "except" | "finally")
        };
        let end = head + 1 + rest[head + 1..].iter().take_while(continues).count();
        let header = rest[head].span;
        let mut item = Item {
            kind: ItemKind::Statement,
            span: first.span.to(rest[end - 1].span),
            keyword: header.start,
            name: Span::default(),
            body: header.end,
            children: Vec::new(),
        };
        let mut keyword = header.start;
        if word_at(text, keyword) == "async" {
            keyword = next_word(text, keyword);
        }
        match word_at(text, keyword) {
            "def" => item.kind = ItemKind::Function,
            "class" if text[header.range()].ends_with(':') => {
                item.kind = ItemKind::Container;
                item.children = items(text, &rest[head + 1..end], nesting + 1)?;
            }
            _ => {}
        }
        if item.kind != ItemKind::Statement {
            let name = next_word(text, keyword);
            item.name = Span::new(name, name + word_at(text, name).len());
        }
        found.push(item);
        rest = &rest[end..];
    }
    Some(found)
}

fn next_word(text: &str, at: usize) -> usize {
    text.len() - text[at + word_at(text, at).len()..].trim_start_matches([' ', '\t', '\\', '\n']).len()
}
