//! What libraries do: the sources, sinks, sanitisers and other models under `rules/flow/`, and a project's own.

mod names;
mod rows;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::names::{ByName, expand, first_segment, is_near, last_segment};
pub use self::rows::*;
use super::events::Invocation;
use super::safety::Safe;
use super::value::Outside;
use crate::source::Language;

/// The lists of the vocabulary that the words of names are looked up in.
const NAME_LISTS: [&str; 8] = ["security", "credential", "state", "verdict", "allows", "asks", "guarded", "denies"];

/// The tables of one language.
#[derive(Debug)]
pub struct Tables {
    pub rows: Rows,
    /// The names of the project's own sources and sinks.
    pub own_names: Vec<String>,
    pub sources: ByName<Outside>,
    pub sanitisers: ByName<Safe>,
    pub effects: ByName<Effect>,
    pub types: ByName<String>,
    /// Indices into `rows`.
    pub sinks: ByName<usize>,
    pub misuses: ByName<usize>,
    pub settings: ByName<usize>,
    /// For each word of the vocabulary, the lists that it is on.
    lists_of: FxHashMap<String, Vec<String>>,
    /// Every name of a row, and every start of one.
    known: FxHashSet<Box<str>>,
}

impl Tables {
    fn new(text: &str, project: &ProjectTables) -> Self {
        let mut rows: Rows = toml::from_str(text).expect("the embedded tables are tested");
        let words: FxHashMap<String, Vec<String>> =
            toml::from_str(include_str!("../../../rules/flow/words.toml")).expect("the embedded tables are tested");
        rows.vocabulary.extend(words);
        rows.source.extend(project.source.iter().cloned());
        rows.sink.extend(project.sink.iter().cloned());
        for (danger, names) in &project.sanitisers {
            rows.sanitisers.entry(*danger).or_default().extend(names.iter().cloned());
        }
        let mut known: FxHashSet<_> = rows.checks.values().flatten().map(|name| name.as_str().into()).collect();
        let own =
            project.source.iter().flat_map(|row| &row.names).chain(project.sink.iter().flat_map(|row| &row.calls));
        let mut lists_of = FxHashMap::<String, Vec<String>>::default();
        for list in NAME_LISTS {
            rows.vocabulary[list].iter().for_each(|word| lists_of.entry(word.clone()).or_default().push(list.into()));
        }
        Self {
            lists_of,
            own_names: own.flat_map(|name| expand(name)).collect(),
            sources: index(&mut known, rows.source.iter().map(|row| (&row.names, row.kind))),
            sanitisers: index(
                &mut known,
                rows.sanitisers.iter().map(|(danger, names)| (names, Safe::fit_for(*danger))),
            ),
            effects: index(&mut known, rows.effects.iter().map(|(effect, names)| (names, *effect))),
            types: index(&mut known, rows.types.iter().map(|(name, others)| (others, name.clone()))),
            sinks: index(&mut known, rows.sink.iter().map(|row| &row.calls).zip(0..)),
            misuses: index(&mut known, rows.misuse.iter().map(|row| &row.calls).zip(0..)),
            settings: index(&mut known, rows.misuse.iter().map(|row| &row.settings).zip(0..)),
            known,
            rows,
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains(name) || self.rows.constants.contains_key(name)
    }

    /// Whether a row spells this name out, so that the call needs no following even if its code is in the project.
    pub fn models(&self, name: &str) -> bool {
        self.knows(name) || self.effects.first(name).is_some_and(|_| self.knows(first_segment(name)))
    }

    /// A list of `rules/flow/words.toml`.
    pub fn words(&self, list: &str) -> &[String] {
        self.rows.vocabulary.get(list).map_or(&[], Vec::as_slice)
    }

    pub fn is_listed(&self, list: &str, word: &str) -> bool {
        let lists = match word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.lists_of.get(&word.to_ascii_lowercase()),
            false => self.lists_of.get(word),
        };
        lists.is_some_and(|lists| lists.iter().any(|known| known == list))
    }

    /// Whether the code has one of a list's texts, in any case.
    pub fn mentions(&self, list: &str, code: &str) -> bool {
        let code = code.to_ascii_lowercase();
        self.words(list).iter().any(|text| memchr::memmem::find(code.as_bytes(), text.as_bytes()).is_some())
    }

    pub fn is_standard(&self, name: &str) -> bool {
        self.rows.standard.contains(first_segment(name))
    }

    pub fn type_of(&self, name: &str) -> Option<&str> {
        self.types.first(name).map(String::as_str)
    }

    pub fn is_carrier(&self, name: &str) -> bool {
        self.rows.carriers.iter().any(|carrier| carrier == name)
    }

    /// Whether this very name is a misuse, or a sink at which unknown values count.
    pub fn spells_sink(&self, name: &str) -> bool {
        self.knows(name)
            && (self.sinks_of(name).any(|sink| sink.kind.needs_proof()) || self.misuses.first(name).is_some())
    }

    /// Whether this call of a method would be a fault on a receiver of some type.
    pub fn may_matter_by_type(&self, call: &Invocation) -> bool {
        let is_met = |when: &Option<Condition>| when.as_ref().is_none_or(|when| when.holds_for(call));
        call.name.starts_with('?')
            && self.misuses.of_any_type(call.method()).any(|row| is_met(&self.rows.misuse[*row].when))
    }

    pub fn effect(&self, name: &str) -> Option<Effect> {
        self.effects.first(name).copied()
    }

    pub fn sinks_of<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Sink> {
        self.sinks.all(name).map(|row| &self.rows.sink[*row])
    }
}

fn index<'a, T: Clone>(known: &mut FxHashSet<Box<str>>, rows: impl Iterator<Item = (&'a Vec<String>, T)>) -> ByName<T> {
    let mut all = Vec::new();
    for (names, row) in rows {
        for name in names.iter().flat_map(|name| expand(name)) {
            let ends = name.match_indices('.').map(|(at, _)| at).rev();
            for end in [name.len()].into_iter().chain(ends).filter(|end| *end > 0) {
                if known.contains(&name[..end]) {
                    break;
                }
                known.insert(name[..end].into());
            }
            all.push((name, row.clone()));
        }
    }
    all.into_iter().collect()
}

/// The tables of all languages, each read when its first file is met.
pub struct Library {
    project: ProjectTables,
    tables: [OnceLock<Tables>; 3],
}

impl Library {
    pub fn new(project: &ProjectTables) -> Self {
        Self { project: project.clone(), tables: Default::default() }
    }

    pub fn of(&self, language: Language) -> &Tables {
        let (slot, text) = match language {
            Language::Python => (0, include_str!("../../../rules/flow/python.toml")),
            Language::Rust => (1, include_str!("../../../rules/flow/rust.toml")),
            _ => (2, include_str!("../../../rules/flow/bash.toml")),
        };
        self.tables[slot].get_or_init(|| Tables::new(text, &self.project))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_misuse_names_a_rule() {
        let library = Library::new(&ProjectTables::default());
        for language in [Language::Python, Language::Rust, Language::Bash] {
            for row in &library.of(language).rows.misuse {
                assert!(crate::catalog::find(&row.rule).is_some(), "{}", row.rule);
            }
        }
    }

    #[test]
    fn a_name_is_matched_exactly_by_its_library_or_by_its_end() {
        let rows = [("a.b.run", 1), ("a.*.run", 2), (".run", 3), ("a.b.*", 4)];
        let table: ByName<_> = rows.into_iter().map(|(name, row)| (name.to_owned(), row)).collect();
        let found = |name| table.all(name).copied().collect::<Vec<_>>();
        assert_eq!(found("a.b.run"), [1, 4, 2, 3]);
        assert_eq!(found("ab.run"), [3]);
        assert!(found("run").is_empty());
    }
}
