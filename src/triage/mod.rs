//! Finds the places in a file that are worth parsing, in one pass over its words.

mod cue;
pub mod imports;
pub mod words;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::cue::{Cue, Needs};
use self::imports::Imports;
use self::words::{Filter, word_at};

/// All that makes code of one language worth parsing.
#[derive(Default)]
pub struct Triggers {
    filter: Filter,
    by_word: FxHashMap<Box<str>, Vec<(Cue, usize)>>,
    /// Resolved names, and every start of one.
    by_name: FxHashMap<Box<str>, Vec<usize>>,
    starts: FxHashSet<Box<str>>,
    /// The cues that count only beside some import, each with its row. They are not in `filter`.
    gated: Vec<(Box<str>, usize)>,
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
        for cue in cues {
            match needs.imports.is_empty() {
                true => self.filter.add(&cue.word),
                false => self.gated.push((cue.word.as_str().into(), row)),
            }
            self.by_word.entry(cue.word.as_str().into()).or_default().push((cue, row));
        }
        for name in names {
            self.filter.add(word_at(&name, 0));
            self.starts.extend(name.match_indices('.').map(|(end, _)| name[..end].into()));
            self.by_name.entry(name.trim_end_matches('!').into()).or_default().push(row);
        }
        self.needs.push(needs);
    }

    pub fn find<'a>(&'a self, text: &str, imports: &Imports) -> Vec<Hit<'a>> {
        let is_on = |needs: &Needs| needs.imports.is_empty() || needs.imports.iter().any(|word| imports.has_word(word));
        let is_on: Vec<_> = self.needs.iter().map(is_on).collect();
        let locals = self.local_names(text, imports);
        let mut filter = self.filter.clone();
        locals.iter().for_each(|(local, _)| filter.add(local));
        self.gated.iter().filter(|(_, row)| is_on[*row]).for_each(|(word, _)| filter.add(word));

        let mut hits = Vec::new();
        filter.scan(text, |offset, word| {
            let mut hit = |row: usize, may_be_text| hits.push(Hit { offset, needs: &self.needs[row], may_be_text });
            for (cue, row) in self.by_word.get(word).into_iter().flatten() {
                if is_on[*row] && cue.fits(text, offset) {
                    hit(*row, cue.may_be_text());
                }
            }
            let (before, after) = (&text[..offset], &text[offset + word.len()..]);
            if before.ends_with('.') || before.ends_with("def ") || after.starts_with('=') {
                return;
            }
            let bound = locals.iter().filter(|(local, _)| local == word).map(|(_, path)| path.as_str());
            for start in bound.chain([word]).filter(|start| self.leads_on(start) && !imports.is_in_statement(offset)) {
                self.along_path(start, after, |row| hit(row, false));
            }
        });
        hits
    }

    fn leads_on(&self, path: &str) -> bool {
        self.starts.contains(path) || self.by_name.contains_key(path) || path == "builtins"
    }

    /// The names in this file that stand for a trigger or for the start of one, each with its path.
    fn local_names(&self, text: &str, imports: &Imports) -> Vec<(String, String)> {
        let mut locals = imports.aliases(text, |path| self.starts.contains(path));
        for (local, path) in &imports.bindings {
            let path = path.strip_prefix("builtins.").unwrap_or(path);
            if local == "*" && self.starts.contains(path) {
                let members = self.by_name.keys().filter_map(|name| name.strip_prefix(path)?.strip_prefix('.'));
                locals.extend(members.map(|rest| word_at(rest, 0)).map(|word| (word.into(), format!("{path}.{word}"))));
            } else if self.leads_on(path) {
                locals.push((local.clone(), path.to_owned()));
            }
        }
        locals.sort_unstable();
        locals.dedup();
        locals
    }

    /// Reads on from `start` through the dotted path that `after` begins with, and gives the rows of each name on the way.
    fn along_path(&self, start: &str, mut after: &str, mut found: impl FnMut(usize)) {
        let mut name = start.to_owned();
        while self.leads_on(&name) {
            self.by_name.get(name.as_str()).into_iter().flatten().for_each(|row| found(*row));
            let next = after.trim_start_matches([' ', '\n', '\\']);
            let Some(rest) = next.strip_prefix('.').or(next.strip_prefix("::")) else { return };
            let word = word_at(rest, 0);
            name = if name == "builtins" { word.to_owned() } else { name + "." + word };
            after = &rest[word.len()..];
        }
    }
}
