//! The table of programs, from `rules/allowlist/programs.toml`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::lower::commands::program_name;

/// How directly an entry leads to arbitrary code, the most direct first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    AnyCode,
    Option,
    Project,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    #[default]
    Prefix,
    Open,
    Interpreter,
    Wrapper,
}

/// The data file explains the fields.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub names: Vec<String>,
    pub tier: Tier,
    #[serde(default = "through_an_option")]
    pub reason: String,
    #[serde(default)]
    pub form: Form,
    #[serde(default)]
    pub passes: Vec<String>,
    #[serde(default)]
    pub valued: Vec<String>,
    #[serde(default)]
    pub inert: Vec<String>,
    #[serde(default)]
    pub operands: Vec<String>,
}

fn through_an_option() -> String {
    "can start other programs".into()
}

/// What a word says about the list that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Unknown,
    /// A program, but also an ordinary word: `time`, `source`.
    Everyday,
    /// A program, but also a language or a file type: `python`, `sh`.
    Language,
    /// A program and nothing else: `ls`, `npx`.
    Program,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    harmless: String,
    everyday: String,
    languages: String,
    program: Vec<Program>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../rules/allowlist/programs.toml")).expect("the table of programs is valid")
});

static BY_NAME: LazyLock<FxHashMap<&str, &Program>> = LazyLock::new(|| all().collect());

static EVIDENCE: LazyLock<FxHashMap<&str, Evidence>> = LazyLock::new(|| {
    let programs = all().filter_map(|(name, _)| name.split(' ').next()).chain(TABLE.harmless.split_whitespace());
    let mut evidence: FxHashMap<_, _> = programs.map(|name| (name, Evidence::Program)).collect();
    evidence.extend(TABLE.languages.split_whitespace().map(|name| (name, Evidence::Language)));
    evidence.extend(TABLE.everyday.split_whitespace().map(|name| (name, Evidence::Everyday)));
    evidence
});

/// The most words in a name, as in `uv tool run`.
const LONGEST_NAME: usize = 3;

/// Every name with its program, in the order of the table.
pub fn all() -> impl Iterator<Item = (&'static str, &'static Program)> {
    TABLE.program.iter().flat_map(|program| program.names.iter().map(move |name| (name.as_str(), program)))
}

/// The program that `words` start with, and how many of them name it.
pub fn find(words: &[&str]) -> Option<(&'static Program, usize)> {
    let (first, rest) = words.split_first()?;
    let name = program_name(first);
    // `./scripts/watch` is the project's own.
    if first.contains('/') && !first.starts_with('/') && evidence(first) == Evidence::Everyday {
        return None;
    }
    (0..LONGEST_NAME.min(words.len())).rev().find_map(|more| {
        let whole = rest[..more].iter().fold(name.to_owned(), |whole, word| whole + " " + word);
        BY_NAME.get(whole.as_str()).map(|program| (*program, more + 1))
    })
}

pub fn evidence(word: &str) -> Evidence {
    match EVIDENCE.get(word).or_else(|| EVIDENCE.get(program_name(word))) {
        Some(_) if word.starts_with('/') && word.contains("bin/") => Evidence::Program,
        Some(evidence) => *evidence,
        None => Evidence::Unknown,
    }
}
