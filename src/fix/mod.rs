//! Applies the findings' fixes in memory, and then shows or writes the result.

mod diff;
mod edits;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use crate::decode::{self, MAX_HELD_BYTES};
use crate::error::{Error, Result};
use crate::finding::Fix;
use crate::locate::{Located, shown_name};
use crate::report::Style;
use crate::report::summary::counted;
use crate::rules::custom::CustomRules;
use crate::source::{FileName, Source};
use crate::walk::{Root, Tree, describe};

/// One state of a file.
#[derive(Clone)]
struct Version {
    bytes: Arc<[u8]>,
    source: Source,
}

struct Change {
    before: Version,
    after: Version,
    /// The title and the risk of each fix that went in.
    applied: Vec<(String, Option<String>)>,
    /// How many findings with a fix the file had when it was last changed.
    fixable: usize,
}

/// The changes so far. Fixes that overlap go in over several rounds, with a scan between them.
#[derive(Default)]
pub struct Fixes {
    changes: BTreeMap<FileName, Change>,
    /// Files that are left as they are, and why.
    refused: BTreeMap<FileName, String>,
}

impl Fixes {
    /// Lays one round of fixes over `tree`, and tells whether that changed anything. `findings` are sorted by file.
    pub fn round(&mut self, findings: &[&Located], tree: &mut Tree<'_>) -> bool {
        let mut has_changed = false;
        for findings in findings.chunk_by(|a, b| a.finding.place.file == b.finding.place.file) {
            let name = &findings[0].finding.place.file;
            // Without progress, another round would only repeat the same edits.
            let is_stuck = self.changes.get(name).is_some_and(|change| findings.len() >= change.fixable);
            if is_stuck || self.refused.contains_key(name) {
                continue;
            }
            match self.change(name, findings, tree) {
                Ok(bytes) => {
                    tree.replace(name, bytes);
                    has_changed = true;
                }
                Err(reason) => _ = self.refused.insert(name.clone(), reason),
            }
        }
        has_changed
    }

    fn change(
        &mut self,
        name: &FileName,
        findings: &[&Located],
        tree: &Tree<'_>,
    ) -> std::result::Result<Arc<[u8]>, String> {
        let bytes = tree.open(name).and_then(|content| content.bytes(MAX_HELD_BYTES));
        let bytes: Arc<[u8]> = bytes.map_err(|error| describe(&error))?.into();
        let now = Version { source: decode::source(name, &bytes).ok_or("it is no longer text")?, bytes };
        let fixes: Vec<&Fix> = findings.iter().filter_map(|located| located.fix_to_apply()).collect();
        let (text, taken) = edits::apply(&now.source, &fixes)?;
        let bytes = decode::restore(name, &now.bytes, &text).ok_or("its encoding cannot hold the result")?;
        let after = Version { bytes: bytes.into(), source: Source { text, ..now.source.clone() } };
        let first = || Change { after: now.clone(), before: now, applied: Vec::new(), fixable: 0 };
        let change = self.changes.entry(name.clone()).or_insert_with(first);
        change.applied.extend(taken.into_iter().map(|fix| (fix.title.clone(), fix.risk.clone())));
        (change.after, change.fixable) = (after, findings.len());
        Ok(change.after.bytes.clone())
    }

    /// Replaces each changed file. One that fails does not keep the others from being written.
    pub fn write(&self, root: &Root) -> Result<()> {
        let write = |name: &FileName, change: &Change| {
            if *root.open(name.path())?.bytes(MAX_HELD_BYTES)? != *change.before.bytes {
                return Err(io::Error::other("it changed during the run"));
            }
            root.rewrite(name.path(), &change.after.bytes)
        };
        let failure = |(name, change)| Some(format!("`{name}`: {}", describe(&write(name, change).err()?)));
        let failures: Vec<String> = self.changes.iter().filter_map(failure).collect();
        if failures.is_empty() {
            return Ok(());
        }
        let written = counted(self.changes.len() - failures.len(), "other file");
        let cure = format!("what is named here is as it was; {written} got the fixes");
        Err(Error::new(format!("cannot write {}", failures.join("; "))).help(cure))
    }

    pub fn write_diff(&self, custom: &CustomRules, style: Style, out: &mut dyn Write) -> io::Result<()> {
        self.changes.values().try_for_each(|change| diff::write(&change.before, &change.after, custom, style, out))
    }

    /// Lines for standard error, not yet redacted or escaped. `verb` is "Fixed" or "Would fix".
    pub fn account(&self, verb: &str) -> Vec<String> {
        let mut kinds: BTreeMap<&(String, Option<String>), usize> = BTreeMap::new();
        for fix in self.changes.values().flat_map(|change| &change.applied) {
            *kinds.entry(fix).or_default() += 1;
        }
        let total = counted(kinds.values().sum(), "finding");
        let mut lines = Vec::new();
        if !kinds.is_empty() {
            lines.push(format!("{verb} {total} in {}:", counted(self.changes.len(), "file")));
        }
        for ((title, risk), count) in kinds {
            lines.push(format!("{count:>5}  {title}"));
            lines.extend(risk.iter().map(|risk| format!("       may change behaviour: {risk}")));
        }
        let refusal = |(name, reason)| format!("warning: a fix for {} was left out: {reason}", shown_name(name));
        lines.into_iter().chain(self.refused.iter().map(refusal)).collect()
    }
}
