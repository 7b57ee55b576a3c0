//! The record of each rule: the one source for `explain`, SARIF help, the docs and the check of rule ids.

use crate::finding::Level;

#[derive(Clone, Debug)]
pub struct Rule {
    pub id: String,
    pub family: String,
    /// One line.
    pub summary: String,
    /// The highest level that it usually reports. `Note` means that it gives only notes.
    pub level: Level,
    /// The codes that `# nosec` and `# noqa` use for the same fault: `B602`, `S602`.
    pub codes: Vec<String>,
}

impl Rule {
    /// The record of a project's own rule.
    pub fn custom(id: &str, message: &str, help: &str, level: Level) -> Self {
        Self { id: id.into(), family: "custom".into(), summary: message.into(), level, codes: Vec::new() }
    }
}

/// The built-in rules, by family. `secret` stands for all its kinds.
pub fn rules() -> &'static [Rule] {
    &[]
}
