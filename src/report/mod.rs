//! One module per format, all from the same sorted findings.

use std::time::Duration;

use crate::catalog::Rule;
use crate::locate::Located;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
    Junit,
    Markdown,
    Html,
}

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub files: usize,
    pub errors: usize,
    pub warnings: usize,
    /// Shown or not.
    pub notes: usize,
    pub suppressed: usize,
    /// Findings that the baseline or `--since` knows, and baseline entries that no longer occur.
    pub known: usize,
    pub fixed: usize,
}

pub struct Report<'a> {
    /// The findings to show.
    pub findings: &'a [Located],
    pub summary: &'a Summary,
    pub custom_rules: &'a [Rule],
    /// The code-scanning category that the user named.
    pub category: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Colour { width: usize },
}

/// The same report gives the same bytes: no format holds a time.
pub fn write(report: &Report<'_>, format: Format, style: Style, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    Ok(())
}

/// The counts by rule, for `--statistics`.
pub fn statistics(findings: &[Located]) -> String {
    String::new()
}

/// The closing lines for standard error: the summary and, after very many findings, the counts and the next step.
pub fn closing(report: &Report<'_>, elapsed: Duration) -> String {
    String::new()
}

/// One line of outside text, made harmless for a terminal and a CI log.
pub fn printable(text: &str) -> String {
    text.to_owned()
}
