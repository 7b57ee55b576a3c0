//! Finds the places in a file that are worth parsing, in one pass over its words.

mod cue;
pub mod imports;
pub mod words;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::cue::{Cue, Needs};
use self::imports::Imports;
use self::words::{Filter, is_word_byte};

/// All that makes code of one language worth parsing.
#[derive(Default)]
pub struct Triggers {
    filter: Filter,
    by_word: FxHashMap<Box<str>, Vec<(Cue, usize)>>,
    /// Resolved names, and every start of one.
    by_name: FxHashMap<Box<str>, Vec<usize>>,
    starts: FxHashSet<Box<str>>,
    last_words: FxHashSet<Box<str>>,
    needs: Vec<Needs>,
}

/// A trigger in a file, and what else its function must hold.
pub struct Hit<'a> {
    pub offset: usize,
    pub needs: &'a Needs,
    /// It counts inside a string too.
    pub may_be_text: bool,
}

impl Triggers {
    /// `names` are resolved ones, such as `os.system`.
    pub fn add(&mut self, cues: impl IntoIterator<Item = Cue>, names: impl IntoIterator<Item = String>, needs: Needs) {
        let row = self.needs.len();
        self.needs.push(needs);
        for cue in cues {
            self.filter.add(&cue.word);
            self.by_word.entry(cue.word.as_str().into()).or_default().push((cue, row));
        }
        for name in names {
            let last = name.rsplit('.').next().unwrap_or_default().trim_end_matches('!');
            self.filter.add(last);
            self.last_words.insert(last.into());
            self.starts.extend(name.match_indices('.').map(|(end, _)| name[..end].into()));
            self.by_name.entry(name.trim_end_matches('!').into()).or_default().push(row);
        }
    }

    pub fn find<'a>(&'a self, text: &str, imports: &Imports) -> Vec<Hit<'a>> {
        let aliases = imports.aliases(text, |path| self.starts.contains(path));
        let bindings = || imports.bindings.iter().chain(&aliases);
        let renamed: Vec<_> = bindings()
            .filter(|(local, path)| self.by_name.contains_key(path.as_str()) && !path.ends_with(local))
            .collect();
        let mut filter = self.filter.clone();
        renamed.iter().for_each(|(local, _)| filter.add(local));
        let is_on: Vec<_> = self
            .needs
            .iter()
            .map(|needs| needs.imports.is_empty() || needs.imports.iter().any(|word| imports.has_word(word)))
            .collect();

        let mut hits = Vec::new();
        filter.scan(text, |offset, word| {
            let mut hit = |row: usize, may_be_text| {
                hits.extend(is_on[row].then(|| Hit { offset, needs: &self.needs[row], may_be_text }))
            };
            for (cue, row) in self.by_word.get(word).into_iter().flatten() {
                if is_on[*row] && cue.fits(text, offset) {
                    hit(*row, cue.may_be_text());
                }
            }
            if !self.last_words.contains(word) && !renamed.iter().any(|(local, _)| local == word) {
                return;
            }
            let written = path_ending_at(text, offset + word.len());
            let head = &written[..written.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(written.len())];
            let mut try_name = |start: &str, rest: &str| {
                let name = [start, &rest.replace("::", ".")].concat();
                self.by_name
                    .get(name.trim_start_matches("builtins."))
                    .into_iter()
                    .flatten()
                    .for_each(|row| hit(*row, false));
            };
            let after = text.as_bytes().get(offset + word.len());
            if head.is_empty()
                || (head.len() == written.len() && after == Some(&b'='))
                || text[..offset].ends_with("def ")
                || imports.is_in_statement(offset)
            {
                return;
            }
            if self.starts.contains(head) || head.len() == written.len() {
                try_name("", written);
            }
            for (local, path) in bindings() {
                if local == head {
                    try_name(path, &written[head.len()..]);
                } else if local == "*" {
                    try_name(&format!("{path}."), written);
                }
            }
        });
        hits
    }
}

/// The dotted path that ends at `end`. It starts with a dot if it hangs on something that is not a name.
fn path_ending_at(text: &str, end: usize) -> &str {
    let bytes = text.as_bytes();
    let mut start = end;
    while start > 0 && end - start < 300 {
        match bytes[start - 1] {
            b':' if start > 1 && bytes[start - 2] == b':' => start -= 2,
            byte if byte == b'.' || is_word_byte(byte) => start -= 1,
            _ => break,
        }
    }
    text[text.ceil_char_boundary(start)..end].trim_start_matches("::")
}
