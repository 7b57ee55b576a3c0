//! A word with the punctuation around it, and what else must be near for it to count.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::words::{is_word_byte, word_at};

/// Written as it stands in code, such as `.execute(`, where `"` is either quote. `@.get(` is a decorator; a `!` at the
/// end leaves out calls whose first argument is one plain string; a `=` at the end is any way to give the word a value.
#[derive(Clone, Debug)]
pub struct Cue {
    before: String,
    pub word: String,
    after: String,
    /// After a `=`: the values that are of no interest.
    harmless: Vec<&'static str>,
}

impl Cue {
    pub fn new(written: &str) -> Self {
        let start = written.bytes().position(is_word_byte).unwrap_or(0);
        let word = word_at(written, start);
        Self {
            before: written[..start].into(),
            word: word.into(),
            after: written[start + word.len()..].into(),
            harmless: Vec::new(),
        }
    }

    pub fn unless_given(self, harmless: Vec<&'static str>) -> Self {
        Self { harmless, ..self }
    }

    pub fn may_be_text(&self) -> bool {
        self.before.starts_with('"') || self.after == "="
    }

    pub fn fits(&self, text: &str, offset: usize) -> bool {
        let (before, after) = (&text[..offset], &text[offset + self.word.len()..]);
        let is_same = |(wanted, found): (u8, u8)| wanted == found || (wanted == b'"' && found == b'\'');
        let fits_before = match self.before.as_str() {
            "@." => before.trim_end_matches(|c: char| c == '.' || c == '_' || c.is_alphanumeric()).ends_with('@'),
            "." => before.trim_end().ends_with('.'),
            wanted => wanted.len() <= before.len() && wanted.bytes().rev().zip(before.bytes().rev()).all(is_same),
        };
        fits_before
            && match self.after.as_str() {
                "=" => self.is_given_a_value(after),
                "(!" => after.strip_prefix('(').is_some_and(|arguments| !starts_with_plain_string(arguments)),
                wanted => wanted.len() <= after.len() && wanted.bytes().zip(after.bytes()).all(is_same),
            }
    }

    fn is_given_a_value(&self, after: &str) -> bool {
        let is_key = after.starts_with(['"', '\'']);
        let rest = after.trim_start_matches(['"', '\'', ']', ' ']);
        let rest = if is_key { rest } else { rest.strip_prefix(": bool ").unwrap_or(rest) };
        let value = rest
            .strip_prefix('=')
            .or(rest.strip_prefix(':').filter(|_| is_key))
            .filter(|value| !value.starts_with('='));
        value.map(str::trim_start).is_some_and(|value| {
            let first = word_at(value, 0);
            !(self.harmless.contains(&first) && value[first.len()..].starts_with([',', ')', '\n', '}']))
        })
    }
}

fn starts_with_plain_string(arguments: &str) -> bool {
    let mut rest = arguments.trim_start();
    let mut is_any = false;
    while let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
        let inside = &rest[quote.len()..];
        match inside[..inside.floor_char_boundary(4096)].split_once(quote) {
            Some((text, _)) if !text.ends_with('\\') => rest = inside[text.len() + quote.len()..].trim_start(),
            _ => return false,
        }
        is_any = true;
    }
    is_any && rest.starts_with([',', ')'])
}

#[derive(Debug, Default)]
pub struct Needs {
    /// The file imports one of these, has one of `near` in its text, and one of `files` in its path.
    pub imports: Vec<String>,
    pub near: Vec<String>,
    pub files: Vec<String>,
    /// The function has a text of each of these lists, in any case.
    pub beside: Vec<Vec<String>>,
    /// The line has one of these, in any case.
    pub line: Vec<String>,
    /// The word starts a definition, which counts if its name is that of a check.
    pub is_definition: bool,
    pub searchers: OnceLock<Vec<AhoCorasick>>,
}

impl Needs {
    pub fn is_met_on_line(&self, text: &str, offset: usize) -> bool {
        /// How far a line is read to each side.
        const REACH: usize = 200;
        if self.line.is_empty() {
            return true;
        }
        let (before, after) = (
            &text[text.floor_char_boundary(offset.saturating_sub(REACH))..offset],
            &text[offset..text.floor_char_boundary(offset + REACH)],
        );
        let line = [before.rsplit('\n').next().unwrap_or(before), after.split('\n').next().unwrap_or(after)]
            .concat()
            .to_ascii_lowercase();
        self.line.iter().any(|wanted| line.contains(wanted.as_str()))
    }

    pub fn is_met_in(&self, code: &str) -> bool {
        let build = |texts| {
            AhoCorasick::builder()
                .ascii_case_insensitive(true)
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .build(texts)
                .ok()
        };
        self.searchers
            .get_or_init(|| self.beside.iter().filter_map(build).collect())
            .iter()
            .all(|searcher| searcher.is_match(code))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(cue: &Cue, code: &str) -> bool {
        cue.fits(code, code.find(&cue.word).unwrap())
    }

    #[test]
    fn a_call_of_one_plain_string_is_left_out() {
        let cue = Cue::new(".execute(!");
        assert!(!fits(&cue, "db.execute('a' \"b\", row)"));
        for code in
            ["db.execute('a' + b)", "db.execute(f'{a}')", "db.execute('a'.format(b))", "db.execute('\\', ' % a)"]
        {
            assert!(fits(&cue, code), "{code}");
        }
    }

    #[test]
    fn a_setting_is_found_in_each_spelling() {
        let cue = Cue::new("debug=").unless_given(vec!["False"]);
        for code in ["f(debug=True)", "x['debug'] = y", "{\"debug\": 1}", "debug = False or y"] {
            assert!(fits(&cue, code), "{code}");
        }
        assert!(!fits(&cue, "f(debug=False)") && !fits(&cue, "debug == 1") && !fits(&cue, "if debug: pass"));
    }
}
