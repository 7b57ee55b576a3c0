//! What libraries do: the sources, sinks, sanitisers and other models under `rules/flow/`, and a project's own.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::events::Invocation;
use super::safety::{Danger, Safe};
use super::value::{Argument, Outside};
use crate::finding::Level;
use crate::source::Language;

/// The sources, sinks and sanitisers that a project adds. Names are dotted in Rust too: `my_crate.db.run`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ProjectTables {
    /// Functions and attributes that give outside data.
    pub source: Vec<SourceRow>,
    /// Calls that must not be given unknown or outside data.
    pub sink: Vec<Sink>,
    /// For a kind of sink, the functions whose result is safe there.
    pub sanitisers: BTreeMap<Danger, Vec<String>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceRow {
    /// Resolved names. `.name` is a member of any value, and `a.*.name` one of any value that comes from `a`.
    pub names: Vec<String>,
    #[serde(default)]
    pub kind: Outside,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sink {
    pub kind: Danger,
    /// Resolved names. `.name` is a method of any value, and `a.*.name` one of any value that comes from `a`.
    pub calls: Vec<String>,
    /// A position from 0, a keyword or `self`, with `|` between alternatives. `1...` is all from position 1 on,
    /// and `name...` all after the function's own name.
    #[serde(default)]
    pub argument: Selector,
    /// The call is a sink only if this holds.
    pub when: Option<Condition>,
    /// The call is no sink if this holds.
    pub unless: Option<Condition>,
    /// The call counts only in a file whose text has one of these.
    #[serde(default)]
    pub near: Vec<String>,
    /// Built-in rows only: as in a trigger row.
    #[serde(default)]
    #[schemars(skip)]
    pub beside: Vec<String>,
}

/// A call or a setting that is a fault whatever data it gets.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Misuse {
    pub rule: String,
    pub level: Option<Level>,
    #[serde(default)]
    pub calls: Vec<String>,
    /// Variables, attributes, keys and keywords. The condition is about the value that they are given.
    #[serde(default)]
    pub settings: Vec<String>,
    /// Shell commands: a program, and words that must all be among its arguments (see `rules/flow/bash.toml`).
    #[serde(default)]
    pub commands: Vec<String>,
    pub when: Option<Condition>,
    pub unless: Option<Condition>,
    #[serde(default)]
    pub near: Vec<String>,
    /// As in a trigger row: what a function must hold for this row to be met in it.
    #[serde(default)]
    pub beside: Vec<String>,
    pub message: String,
    pub help: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Condition {
    pub argument: Selector,
    /// Constants, or the ends of names, in any case; `*part*` for a part of one; `keyword=value` for an object that was
    /// made so; or one of `true`, `false`, `maybe-true`, `text`, `given` and `absent`.
    pub is: Vec<String>,
    /// It must hold for every value that the argument may have, not only for one.
    pub always: bool,
    /// A number less than this.
    pub below: Option<i64>,
    /// A number that has one of these bits, or that lacks one.
    pub has_bits: Option<i64>,
    pub lacks_bits: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Selector(String);

impl Default for Selector {
    fn default() -> Self {
        Self("0".into())
    }
}

impl Selector {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The first position, if all the arguments from there on are meant.
    pub fn rest(&self) -> Option<usize> {
        self.0.strip_suffix("...").map(|first| first.parse().unwrap_or(0))
    }
}

pub fn pick<'a>(selector: &str, receiver: Option<&'a Argument>, args: &'a [Argument]) -> Option<&'a Argument> {
    selector.split('|').find_map(|choice| match choice.trim_end_matches('.').parse::<usize>() {
        Ok(position) => {
            let mut positional = args.iter().filter(|arg| arg.is_positional()).enumerate();
            positional.find(|(at, arg)| *at == position || arg.name.is_some()).map(|(_, arg)| arg)
        }
        Err(_) if choice == "self" => receiver,
        Err(_) => args.iter().rev().find(|arg| arg.name.as_deref() == Some(choice)),
    })
}

/// What a library call gives or does. `rules/flow/python.toml` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Same,
    Pass,
    Decode,
    Parse,
    Harmless,
    Validate,
    Unrelated,
    ShellQuote,
    Markup,
    Random,
    Environment,
    Exit,
    JoinPath,
    Resolve,
    TempFolder,
    Open,
    Read,
    Write,
    Rename,
    Lock,
    List,
    Map,
    Buffer,
    Command,
    Partial,
    HandOver,
    Generator,
    JoinUrl,
    Normalise,
    BaseName,
    Walk,
    Put,
    Get,
    Download,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Constant {
    Int(i64),
    Text(String),
}

/// Words that make a function worth parsing, in the notation of [`crate::triage`].
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TriggerRow {
    #[serde(default)]
    pub words: Vec<String>,
    #[serde(default)]
    pub calls: Vec<String>,
    /// They count only in a file with one of these in its path.
    #[serde(default)]
    pub files: Vec<String>,
    /// They count only on a line with one of these, which have `|` between them.
    #[serde(default)]
    pub line: String,
    /// They count only in a file that imports one of these, and only in a function that has one of `beside`.
    #[serde(default)]
    pub imports: Vec<String>,
    #[serde(default)]
    pub beside: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Rows {
    pub source: Vec<SourceRow>,
    pub sink: Vec<Sink>,
    pub misuse: Vec<Misuse>,
    pub trigger: Vec<TriggerRow>,
    pub sanitisers: BTreeMap<Danger, Vec<String>>,
    pub effects: BTreeMap<Effect, Vec<String>>,
    /// For a type, the other names that have it or give it.
    pub types: BTreeMap<String, Vec<String>>,
    /// The types that have outside data in them.
    pub carriers: Vec<String>,
    pub constants: BTreeMap<String, Constant>,
    pub signatures: BTreeMap<String, String>,
    /// For a kind of sink, the functions that are true only of a value that is safe there.
    pub checks: BTreeMap<Danger, Vec<String>>,
    /// Names that are objects, not functions or modules.
    pub objects: Vec<String>,
    /// Packages that are never the project's own.
    pub standard: FxHashSet<String>,
    vocabulary: FxHashMap<String, Vec<String>>,
    pub frameworks: Vec<String>,
    /// The decorators and methods that make a function answer requests.
    pub routes: Vec<String>,
    pub harmless_types: Vec<String>,
    /// Types that say as much as their first argument does.
    pub wrapper_types: Vec<String>,
}

/// Rows by the name that they apply to.
#[derive(Debug)]
pub struct ByName<T> {
    /// By the last part of the name, each with what stands before that.
    by_last: FxHashMap<Box<str>, Vec<(Box<str>, T)>>,
    wildcards: Vec<(Box<str>, T)>,
}

impl<T> FromIterator<(String, T)> for ByName<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(rows: I) -> Self {
        let mut index = FxHashMap::<Box<str>, Vec<_>>::default();
        for (pattern, row) in rows {
            let last = last_segment(&pattern);
            index.entry(last.into()).or_default().push((pattern[..pattern.len() - last.len()].into(), row));
        }
        Self { wildcards: index.remove("*").unwrap_or_default(), by_last: index }
    }
}

impl<T> ByName<T> {
    /// The rows for `name`, the ones that spell it out first.
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a T> {
        let last = last_segment(name);
        let before = &name[..name.len() - last.len()];
        let named = self.by_last.get(last).map_or(&[][..], Vec::as_slice);
        let exact = named.iter().chain(&self.wildcards).filter(move |(pattern, _)| &**pattern == before);
        let loose = named.iter().filter(move |(pattern, _)| match pattern.strip_suffix("*.") {
            Some(start) => before.starts_with(start),
            None => &**pattern == "." && before.len() > 1,
        });
        exact.chain(loose).map(|(_, row)| row)
    }

    pub fn first(&self, name: &str) -> Option<&T> {
        self.all(name).next()
    }

    pub fn has_member(&self, member: &str) -> bool {
        self.by_last.contains_key(member)
    }

    /// The rows about a member of this name on some library's types.
    fn of_any_type(&self, member: &str) -> impl Iterator<Item = &T> {
        self.by_last
            .get(member)
            .into_iter()
            .flatten()
            .filter(|(pattern, _)| pattern.ends_with("*."))
            .map(|(_, row)| row)
    }
}

/// Whether a row's `near` lets it count in a file with this text.
pub fn is_near(words: &[String], text: &str) -> bool {
    words.is_empty() || words.iter().any(|word| text.contains(word.as_str()))
}

pub fn last_segment(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

pub fn first_segment(name: &str) -> &str {
    &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
}

/// The lists of the vocabulary that the words of names are looked up in.
const NAME_LISTS: [&str; 8] = ["security", "credential", "state", "verdict", "allows", "asks", "guarded", "denies"];

/// The tables of one language.
#[derive(Debug)]
pub struct Tables {
    pub rows: Rows,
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
            toml::from_str(include_str!("../../rules/flow/words.toml")).expect("the embedded tables are tested");
        rows.vocabulary.extend(words);
        rows.source.extend(project.source.iter().cloned());
        rows.sink.extend(project.sink.iter().cloned());
        for (danger, names) in &project.sanitisers {
            rows.sanitisers.entry(*danger).or_default().extend(names.iter().cloned());
        }
        let mut known: FxHashSet<_> = rows.checks.values().flatten().map(|name| name.as_str().into()).collect();
        let mut lists_of = FxHashMap::<String, Vec<String>>::default();
        for list in NAME_LISTS {
            rows.vocabulary[list].iter().for_each(|word| lists_of.entry(word.clone()).or_default().push(list.into()));
        }
        Self {
            lists_of,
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

    /// Whether this very name is a sink at which unknown values count.
    pub fn spells_sink(&self, name: &str) -> bool {
        self.knows(name) && self.sinks_of(name).any(|sink| sink.kind.needs_proof())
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

/// `os.{system,popen}` is `os.system` and `os.popen`.
pub fn expand(pattern: &str) -> Vec<String> {
    let braces = pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, end))) = braces else { return vec![pattern.replace("::", ".")] };
    choices.split(',').flat_map(|choice| expand(&[start, choice.trim(), end].concat())).collect()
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
            Language::Python => (0, include_str!("../../rules/flow/python.toml")),
            Language::Rust => (1, include_str!("../../rules/flow/rust.toml")),
            _ => (2, include_str!("../../rules/flow/bash.toml")),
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
