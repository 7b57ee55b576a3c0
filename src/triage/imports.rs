//! Reads a file's imports without parsing it. It may take a quoted example for one, but misses none.

use memchr::memmem;

use super::words::{is_word_byte, word_at, word_hash, words};
use crate::source::{Language, Source, Span};

#[derive(Default)]
pub struct Imports {
    /// Each local name, or `*`, and the dotted path that it stands for.
    pub bindings: Vec<(String, String)>,
    /// The sorted hashes of all the words in the imports; in Rust, of those in other paths too.
    pub words: Vec<u32>,
    /// Those of the names that other files define: not the packages before a Python `import`.
    pub names: Vec<u32>,
    /// Each statement, and how many bindings there are at its end.
    statements: Vec<(Span, usize)>,
}

/// An import is read no further than this.
const LONGEST: usize = 64 << 10;

pub fn scan(source: &Source) -> Imports {
    let (text, mut imports) = (source.text.as_str(), Imports::default());
    let keyword = if source.language == Language::Python { "import" } else { "use" };
    for at in memmem::find_iter(text.as_bytes(), keyword) {
        let is_inside = imports.statements.last().is_some_and(|(last, _)| at < last.end);
        if is_inside || word_at(text, at) != keyword || (at > 0 && is_word_byte(text.as_bytes()[at - 1])) {
            continue;
        }
        let line = &text[text.floor_char_boundary(at.saturating_sub(400))..at];
        let before = line.rsplit(['\n', ';', ':', '{', '}']).next().unwrap_or_default().trim();
        let before = if before.is_empty() && line.trim_end().ends_with('\\') {
            line.trim_end().trim_end_matches('\\').rsplit('\n').next().unwrap_or_default().trim()
        } else {
            before
        };
        let rest = &text[at + keyword.len()..text.floor_char_boundary(at + LONGEST)];
        let length =
            if source.language == Language::Python { imports.python(before, rest) } else { imports.rust(before, rest) };
        if let Some(length) = length {
            imports.words.extend(words(before).chain(words(&rest[..length])).map(word_hash));
            imports.statements.push((Span::new(at, at + keyword.len() + length), imports.bindings.len()));
            let packages = if rest[..length].contains('*') { before } else { "" };
            imports.names.extend(words(packages).chain(words(&rest[..length])).map(word_hash));
        }
    }
    if source.language == Language::Rust {
        for at in memmem::find_iter(text.as_bytes(), "::") {
            let start = text.as_bytes()[..at].iter().rposition(|byte| !is_word_byte(*byte)).map_or(0, |end| end + 1);
            imports.words.push(word_hash(&text[start..at]));
        }
    }
    imports.words.sort_unstable();
    imports.words.dedup();
    if source.language == Language::Rust {
        imports.names.clone_from(&imports.words);
    }
    imports
}

impl Imports {
    pub fn has_word(&self, word: &str) -> bool {
        self.words.binary_search(&word_hash(word)).is_ok()
    }

    /// A dotted name with its first part as the imports bind it.
    pub fn resolved(&self, name: &str) -> String {
        let head = word_at(name, 0);
        let binding = self.bindings.iter().find(|(local, _)| local == head && !head.is_empty());
        binding.map_or_else(|| name.to_owned(), |(_, path)| format!("{path}{}", &name[head.len()..]))
    }

    pub fn is_in_statement(&self, offset: usize) -> bool {
        self.is_within(Span::new(offset, offset + 1))
    }

    pub fn is_within(&self, span: Span) -> bool {
        !self.overlapping(span).is_empty()
    }

    fn overlapping(&self, span: Span) -> std::ops::Range<usize> {
        self.statements.partition_point(|(known, _)| known.end <= span.start)
            ..self.statements.partition_point(|(known, _)| known.start < span.end)
    }

    /// What the statements in `span` bind.
    pub fn bound_within(&self, span: Span) -> &[(String, String)] {
        let bound_before = |statement: usize| statement.checked_sub(1).map_or(0, |last| self.statements[last].1);
        let statements = self.overlapping(span);
        self.bindings.get(bound_before(statements.start)..bound_before(statements.end)).unwrap_or_default()
    }

    /// Gives the length of the statement after its `import`.
    fn python(&mut self, before: &str, rest: &str) -> Option<usize> {
        let from = match before {
            "" => "",
            _ => before.strip_prefix("from")?.trim(),
        };
        let is_bracketed = rest.trim_start_matches(' ').starts_with('(');
        let mut length = 0;
        let mut names = String::new();
        for line in rest.split_inclusive('\n') {
            let code = &line[..line.find(['#', ';', ')', '\n']).unwrap_or(line.len())];
            names.push_str(code);
            let goes_on = if is_bracketed { !line[code.len()..].starts_with(')') } else { code.ends_with('\\') };
            length += if goes_on { line.len() } else { code.len() };
            if !goes_on {
                break;
            }
        }
        for name in names.split(',') {
            let mut parts = name.split([' ', '\t', '(', '\\']).filter(|part| !part.is_empty());
            let (Some(path), alias) = (parts.next(), parts.nth(1)) else { continue };
            let first = path.split('.').next().unwrap_or(path);
            self.bindings.push(match (from, alias) {
                ("", None) => (first.into(), first.into()),
                ("", Some(alias)) => (alias.into(), path.into()),
                _ if path == "*" => (path.into(), from.into()),
                _ => (
                    alias.unwrap_or(path).into(),
                    format!("{from}{}{path}", if from.ends_with('.') { "" } else { "." }),
                ),
            });
        }
        Some(length)
    }

    fn rust(&mut self, before: &str, rest: &str) -> Option<usize> {
        let length =
            rest.find(';').filter(|_| before.is_empty() || before.starts_with("pub") || before.ends_with(']'))?;
        let tree: String = rest[..length]
            .lines()
            .map(|line| line.split("//").next().unwrap_or_default())
            .collect::<Vec<_>>()
            .join(" ");
        let mut prefixes = vec![String::new()];
        for piece in tree.split_inclusive(['{', '}', ',']) {
            let (path, alias) = piece
                .trim_end_matches(['{', '}', ','])
                .split_once(" as ")
                .unwrap_or((piece.trim_end_matches(['{', '}', ',']), ""));
            let path = format!("{}{}", prefixes.last()?, path.trim().trim_start_matches("::").replace("::", "."));
            if piece.ends_with('{') {
                prefixes.push(path[..path.floor_char_boundary(300)].to_owned());
                continue;
            }
            let path = path.trim_end_matches(".self");
            let last = path.rsplit('.').next().unwrap_or_default();
            self.bindings
                .push((if alias.is_empty() { last } else { alias.trim() }.into(), path.trim_end_matches(".*").into()));
            prefixes.pop_if(|_| piece.ends_with('}'));
        }
        Some(length)
    }

    /// The further names that assignments such as `sp = subprocess` give to the modules that `matter`.
    pub fn aliases(&self, text: &str, matters: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        const MOST_SEARCHES: usize = 24;
        let mut aliases = Vec::new();
        for (local, path) in
            self.bindings.iter().filter(|(_, path)| matters(path) && !path.contains('.')).take(MOST_SEARCHES)
        {
            for at in memmem::find_iter(text.as_bytes(), format!(" = {local}\n").as_bytes()) {
                aliases.extend(
                    words(&text[text.floor_char_boundary(at.saturating_sub(80))..at])
                        .last()
                        .map(|name| (name.to_owned(), path.clone())),
                );
            }
        }
        aliases
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileName;

    fn bound(language: Language, text: &str) -> String {
        let imports = scan(&Source { name: FileName::new("a"), language, text: text.into() });
        imports
            .bindings
            .iter()
            .filter(|(local, _)| !local.is_empty())
            .map(|(local, path)| format!("{local}={path} "))
            .collect()
    }

    #[test]
    fn python_imports_are_read_in_each_form() {
        let text =
            "import a.b, c as d\nif x: from e import (f, # (note)\n g as h)\nfrom i \\\n import *\nimportant = 1\n";
        assert_eq!(bound(Language::Python, text), "a=a d=c f=e.f h=e.g *=i ");
    }

    #[test]
    fn rust_trees_are_flattened() {
        let text = "pub use a::{self, b::{C as D, *}, // use x;\n E};".replace("// use x;", "// note");
        assert_eq!(bound(Language::Rust, &text), "a=a D=a.b.C *=a.b E=a.E ");
    }
}
