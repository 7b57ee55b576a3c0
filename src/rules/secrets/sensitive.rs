//! `sensitive-file`, from `rules/secrets/files.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::kinds;
use super::names::words;
use crate::finding::{Finding, Level};
use crate::source::{FileName, Language, Source};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    sample_words: Vec<String>,
    harmless: Vec<String>,
    files: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    title: String,
    decides: Decides,
    patterns: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Decides {
    Name,
    Key,
    Secret,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| super::embedded(include_str!("../../../rules/secrets/files.toml")));

/// `secrets` are the findings of [`super::check`]. A binary file has empty text; `size` is its size in bytes.
pub fn check_sensitive(source: &Source, size: u64, secrets: &[Finding]) -> Option<Finding> {
    let is_key = |finding: &&Finding| finding.rule.strip_prefix("secret/") == Some(kinds::PRIVATE_KEY);
    let key = secrets.iter().find(is_key);
    let is_blank = size == 0 || (!source.text.is_empty() && source.text.trim_start().is_empty());
    let by_entry = entry(&source.name).filter(|entry| match entry.decides {
        Decides::Name => !is_blank,
        Decides::Key => key.is_some(),
        // `.env.py` is code.
        Decides::Secret => {
            !matches!(source.language, Language::Python | Language::Rust | Language::Markdown)
                && secrets.iter().any(|finding| finding.level > Level::Note)
        }
    });
    let title = match by_entry {
        Some(entry) => &entry.title,
        None if source.text[..key?.place.span.start].trim_start().is_empty() => "a private key",
        None if source.language == Language::Json && source.text.contains("\"service_account\"") => {
            "the key of a service account"
        }
        None => return None,
    };
    if words(source.name.base()).any(|word| TABLE.sample_words.iter().any(|sample| sample.eq_ignore_ascii_case(word))) {
        return None;
    }
    let help = "Rotate what it holds, take it out of git with `git rm --cached`, and add it to `.gitignore`.";
    Some(Finding::on_file("sensitive-file", Level::Error, &source.name, format!("This file is {title}.")).help(help))
}

/// Whether the name alone says that anything in the file may be a secret.
pub fn is_all_secret(name: &FileName) -> bool {
    entry(name).is_some_and(|entry| entry.decides == Decides::Name)
}

fn entry(name: &FileName) -> Option<&'static Entry> {
    let path = name.path().as_os_str().as_encoded_bytes().to_ascii_lowercase();
    let base = path.rsplit(|byte| *byte == b'/').next()?;
    let matches = |pattern: &String| match pattern.as_bytes() {
        [b'*', end @ ..] => base.ends_with(end),
        [start @ .., b'*'] => base.starts_with(start),
        whole => path.strip_suffix(whole).is_some_and(|folder| matches!(folder.last(), None | Some(b'/'))),
    };
    TABLE.files.iter().find(|entry| entry.patterns.iter().any(matches)).filter(|_| !TABLE.harmless.iter().any(matches))
}
