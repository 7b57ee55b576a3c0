//! The table of `rules/launchers.toml`, which explains the fields.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Dialect;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operand {
    #[default]
    Program,
    Subcommand,
    Script,
    Text,
    FirstText,
    Stdin,
    Actions,
    Nothing,
}

#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Names(String);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|known| known == name)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Launcher {
    names: Names,
    pub then: Operand,
    pub dialect: Option<Dialect>,
    pub operands: usize,
    values: Names,
    flags: Option<Names>,
    pub attached: Names,
    pub code: Names,
    pub file: Names,
    pub as_text: Names,
    pub as_program: Names,
    pub as_stdin: Names,
    pub inert: Names,
    pub placeholder: Names,
    pub assignments: bool,
    pub long: bool,
    pub permutes: bool,
    pub appends: bool,
    pub remote: bool,
}

impl Launcher {
    pub fn takes_value(&self, option: &str) -> bool {
        match &self.flags {
            Some(flags) => !flags.has(option),
            None => self.values.has(option) || self.code.has(option) || self.file.has(option),
        }
    }
}

#[derive(Deserialize)]
struct Table {
    launcher: Vec<Launcher>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../rules/launchers.toml")).expect("the table of launchers is valid")
});

pub fn find(name: &str) -> Option<&'static Launcher> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Launcher>> = LazyLock::new(|| {
        let names = |entry: &'static Launcher| entry.names.0.split_ascii_whitespace().map(move |name| (name, entry));
        TABLE.launcher.iter().flat_map(names).collect()
    });
    // Windows and macOS find `CMD` and `PowerShell` in any case.
    let folded = || name.contains(char::is_uppercase).then(|| BY_NAME.get(name.to_lowercase().as_str()))?;
    BY_NAME.get(name).or_else(|| folded().filter(|launcher| launcher.dialect.is_some())).copied()
}
