//! The findings that are already known: from a baseline file, or from an earlier commit.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::finding::Level;
use crate::locate::Located;
use crate::redact;
use crate::source::FileName;
use crate::walk::Tree;

const VERSION: u32 = 1;
const CURE: &str = "write it anew with `gatelint lint --write-baseline FILE`";

#[derive(Clone, Debug, Default)]
pub struct Baseline {
    entries: Vec<Entry>,
}

/// The findings in one file that have the same rule, level and code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub path: String,
    pub rule: String,
    fingerprint: String,
    pub level: Level,
    pub count: usize,
}

pub struct Comparison {
    pub new: Vec<Located>,
    pub known: Vec<Located>,
    /// The entries that nothing matched, including those of files that were not scanned.
    pub unmatched: Vec<Entry>,
}

impl Baseline {
    pub fn of(findings: &[Located]) -> Self {
        let mut counts = BTreeMap::new();
        for (path, Located { finding, key, .. }) in with_paths(findings) {
            *counts.entry((path, finding.rule.clone(), key.clone(), finding.level)).or_insert(0) += 1;
        }
        let entry = |((path, rule, fingerprint, level), count)| Entry { path, rule, fingerprint, level, count };
        Self { entries: counts.into_iter().map(entry).collect() }
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        #[derive(Deserialize)]
        struct Current {
            findings: Vec<Entry>,
        }
        let malformed = |error: serde_json::Error| {
            let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let offset = line_start + error.column().saturating_sub(1);
            Error::new("this is not a valid baseline").at(name, text, offset).help(CURE)
        };
        let Versioned { version } = serde_json::from_str(text).map_err(malformed)?;
        if version != VERSION {
            let message =
                format!("the baseline `{name}` has version {version}, and this gatelint reads version {VERSION}");
            return Err(Error::new(message).help(CURE));
        }
        Ok(Self { entries: serde_json::from_str::<Current>(text).map_err(malformed)?.findings })
    }

    /// One entry a line, so that a diff shows what came and went.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{{\n  \"version\": {VERSION},\n  \"findings\": [")?;
        for (index, entry) in self.entries.iter().enumerate() {
            write!(out, "{}\n    {}", if index == 0 { "" } else { "," }, serde_json::to_string(entry)?)?;
        }
        writeln!(out, "\n  ]\n}}")
    }

    /// An entry answers for as many findings as it counts, at its level or lower. The entries of a file that is gone
    /// from `tree` answer for files that have none: it may have been renamed.
    pub fn compare(&self, findings: Vec<Located>, tree: &Tree<'_>) -> Comparison {
        let mut left = self.entries.clone();
        let listed: FxHashSet<&str> = self.entries.iter().map(|entry| entry.path.as_str()).collect();
        let paths: Vec<String> = with_paths(&findings).map(|(path, _)| path).collect();
        let with_findings: FxHashSet<&str> = paths.iter().map(String::as_str).collect();
        let is_gone = |path: &&str| !with_findings.contains(path) && !tree.exists(&FileName::new(path));
        let gone: FxHashSet<&str> = listed.iter().copied().filter(is_gone).collect();

        let mut groups: FxHashMap<(Option<&str>, &str, &str), Vec<usize>> = FxHashMap::default();
        for (index, entry) in self.entries.iter().enumerate().rev() {
            let path = Some(entry.path.as_str()).filter(|path| !gone.contains(path));
            groups.entry((path, &entry.rule, &entry.fingerprint)).or_default().push(index);
        }
        let mut is_known = vec![false; findings.len()];
        // The more severe choose first, since fewer entries can answer for them.
        let mut order: Vec<usize> = (0..findings.len()).collect();
        order.sort_by_key(|at| std::cmp::Reverse(findings[*at].finding.level));
        for at in order {
            let (Located { finding, key, .. }, path) = (&findings[at], paths[at].as_str());
            let own = Some(path).filter(|path| listed.contains(path));
            let Some(group) = groups.get_mut(&(own, &finding.rule, key)) else { continue };
            // A finding about a whole file has no code to know it by, so the file must have kept its last name.
            let fits = |entry: &Entry| {
                let is_same_file = entry.path.rsplit('/').next() == path.rsplit('/').next();
                entry.count > 0 && entry.level >= finding.level && (is_same_file || !finding.whole_file)
            };
            if let Some(place) = group.iter().rposition(|index| fits(&left[*index])) {
                is_known[at] = true;
                left[group[place]].count -= 1;
                if left[group[place]].count == 0 {
                    group.remove(place);
                }
            }
        }
        left.retain(|entry| entry.count > 0);
        let mut comparison = Comparison { new: Vec::new(), known: Vec::new(), unmatched: left };
        for (finding, is_known) in findings.into_iter().zip(is_known) {
            if is_known { &mut comparison.known } else { &mut comparison.new }.push(finding);
        }
        comparison
    }
}

/// Even a file's name may hold a secret.
fn with_paths(findings: &[Located]) -> impl Iterator<Item = (String, &Located)> {
    findings.chunk_by(|a, b| a.finding.place.file == b.finding.place.file).flat_map(|findings| {
        let path = redact::scrub(&findings[0].finding.place.file.to_string());
        findings.iter().map(move |finding| (path.clone(), finding))
    })
}
