//! `name = value` lines: env and INI files, systemd units, a Makefile's variables and a Dockerfile's `ENV`.

use std::ops::Range;

use crate::lower::bash;
use crate::lower::hosts::Script;
use crate::lower::mapped::Mapped;
use crate::lower::model::{Expr, Kind};
use crate::rules::allowlist::names;
use crate::source::{Language, Source, Span};

pub fn lower(source: &Source) -> Vec<Expr> {
    let text = source.text.as_str();
    let mut body = Vec::new();
    let mut sections = vec![(string(text, 0..0), Vec::new())];
    for line in statements(source) {
        let written = &text[line.clone()];
        let first = written.split([' ', '\t']).next().unwrap_or_default();
        if source.language == Language::Dockerfile {
            let rest = line.start + first.len()..line.end;
            let name = text[rest.clone()].split_whitespace().next().unwrap_or_default();
            match first.to_ascii_uppercase().as_str() {
                "ENV" | "ARG" if name.contains('=') => body.extend(assignments(text, rest)),
                "ENV" => {
                    let name = trimmed(text, rest.clone()).start..trimmed(text, rest).start + name.len();
                    sections[0].1.push((string(text, name.clone()), value(text, name.end..line.end)));
                }
                _ => {}
            }
        } else if written.starts_with('[') && written.ends_with(']') {
            sections.push((string(text, line.start + 1..line.end - 1), Vec::new()));
        } else if let Some((name, rest)) = setting(source, line) {
            match &text[name.clone()] {
                "Environment" => body.extend(assignments(text, rest)),
                _ => sections
                    .last_mut()
                    .into_iter()
                    .for_each(|(_, all)| all.push((string(text, name.clone()), value(text, rest.clone())))),
            }
        }
    }
    let section = |(name, entries): (Expr, _)| {
        let span = name.span;
        (name, Expr::new(Kind::Map(entries), span))
    };
    body.push(Expr::new(Kind::Map(sections.into_iter().map(section).collect()), Span::default()));
    body
}

/// The lines that are not comments or recipes, each with those that continue it.
fn statements(source: &Source) -> Vec<Range<usize>> {
    let text = source.text.as_str();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut found, mut start) = (Vec::<Range<usize>>::new(), 0);
    let (mut is_continued, mut depth, mut is_kept) = (false, usize::MAX, false);
    for line in text.split_inclusive('\n') {
        let range = trimmed(text, start..start + line.len());
        start += line.len();
        if !is_continued && (range.is_empty() || line.trim_start().starts_with(['#', ';'])) {
            continue;
        }
        let is_indented = source.language == Language::Text && indent(line) > depth && !line.contains('=');
        if !is_continued && !is_indented {
            is_kept = !(source.language == Language::Makefile && line.starts_with('\t'));
            depth = indent(line);
            found.extend(is_kept.then_some(range));
        } else if let Some(last) = found.last_mut().filter(|_| is_kept) {
            last.end = range.end;
        }
        is_continued = line.ends_with("\\\n");
    }
    found
}

/// The name and the value of a line.
fn setting(source: &Source, line: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
    let written = &source.text[line.clone()];
    let sign = written.find(|c| c == '=' || (c == ':' && source.language == Language::Text))?;
    let left = written[..sign].trim_end_matches([' ', '\t', ':', '?', '+']);
    let name = left.strip_prefix("export ").unwrap_or(left).trim_start();
    let name = names::is_name(name).then(|| line.start + left.len() - name.len()..line.start + left.len())?;
    Some((name, line.start + sign + 1..line.end))
}

/// Without its quotes or its comment.
fn value(text: &str, range: Range<usize>) -> Expr {
    let range = trimmed(text, range);
    let written = &text[range.clone()];
    let quoted = written.chars().next().filter(|c| matches!(c, '"' | '\'')).and_then(|quote| {
        let end = written[1..].find(quote)? + 1;
        (!written[end + 1..].starts_with(',')).then(|| range.start + 1..range.start + end)
    });
    let uncommented = |line| if quoted.is_some() { line } else { str::split(line, " #").next().unwrap_or_default() };
    let range = quoted.clone().unwrap_or(range);
    let lines = text[range.clone()].replace("\\\n", " ");
    let kept: Vec<_> =
        lines.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])).map(uncommented).collect();
    Expr::new(Kind::Str(kept.join("\n").trim_end().into()), range.into())
}

/// `A=b C="d e"`, which Docker and systemd read nearly as the shell does.
fn assignments(text: &str, range: Range<usize>) -> Vec<Expr> {
    let lowered = bash::lower(&Script::new(Mapped::copy_of(text, range))).body;
    // In `"A=b"` the shell sees a program.
    let setting = |statement: Expr| match statement.kind {
        Kind::Command(command) => {
            let words = command.environment.into_iter().chain(command.words.into_iter().map(|word| word.value));
            Expr::new(Kind::List(words.collect()), statement.span)
        }
        _ => statement,
    };
    lowered.into_iter().map(setting).collect()
}

fn string(text: &str, range: Range<usize>) -> Expr {
    Expr::new(Kind::Str(text[range.clone()].into()), range.into())
}

pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}
