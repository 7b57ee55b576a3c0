//! Other scanners' tests that no rule stands for.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unmatched {
    pub codes: Vec<String>,
    pub about: String,
    /// In bandit's words.
    pub severity: String,
    pub reason: String,
}

#[derive(Deserialize)]
struct Table {
    test: Vec<Unmatched>,
}

/// The more severe come first.
pub fn unmatched() -> &'static [Unmatched] {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        toml::from_str(include_str!("../../rules/unmatched-codes.toml")).expect("the embedded table is well formed")
    });
    &TABLE.test
}
