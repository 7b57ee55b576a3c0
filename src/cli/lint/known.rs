//! `--baseline` and `--since`: takes away the findings that are not new.

use super::{Lint, Results};
use crate::error::Result;
use crate::filter::{Baseline, Entry};
use crate::locate::Located;
use crate::source::{FileName, Place};
use crate::walk::{Git, Snapshot, Tree};

pub struct Known {
    baseline: Option<Baseline>,
    merge_base: Option<(Git, String)>,
}

impl Known {
    /// Fails before the scan, if it is going to.
    pub fn load(lint: &Lint<'_>) -> Result<Self> {
        let baseline = if lint.args.write_baseline.is_some() { None } else { lint.project.baseline()? };
        let merge_base = lint.args.since.as_ref().map(|reference| {
            let git = Git::open(lint.project.root().path(), "--since")?;
            git.merge_base(reference).map(|commit| (git, commit))
        });
        Ok(Self { baseline, merge_base: merge_base.transpose()? })
    }

    pub fn subtract(&self, lint: &Lint<'_>, tree: &Tree<'_>, results: &mut Results) -> Result<()> {
        let shown = |findings: &[Located]| findings.iter().filter(|located| lint.shows(located)).count();
        let shown_before = shown(&results.findings);
        // Both look at all the findings, or a known finding and its new copy could each be excused by one of them.
        let since = match &self.merge_base {
            Some((git, commit)) if !results.findings.is_empty() => {
                Some(new_since(lint, tree, git, commit, results.findings.clone())?)
            }
            _ => None,
        };
        if let Some(baseline) = &self.baseline {
            let comparison = baseline.compare(std::mem::take(&mut results.findings), tree);
            results.findings = comparison.new;
            let fixed = comparison.unmatched.iter().filter(|entry| was_looked_for(lint, tree, entry));
            results.summary.fixed = fixed.map(|entry| entry.count).sum();
        }
        if let Some(new) = since {
            let mut new: Vec<_> = new.into_iter().map(|located| located.finding).collect();
            new.sort_unstable();
            results.findings.retain(|located| new.binary_search(&located.finding).is_ok());
        }
        results.summary.known = shown_before - shown(&results.findings);
        Ok(())
    }
}

/// The whole of the old tree is scanned, since a change in one file can make a finding in another.
fn new_since(
    lint: &Lint<'_>,
    tree: &Tree<'_>,
    git: &Git,
    commit: &str,
    findings: Vec<Located>,
) -> Result<Vec<Located>> {
    let base = Snapshot::of_commit(git, commit)?;
    let unchanged = if base.has_submodules() { base.submodules_as_in(&Snapshot::of_index(git)?) } else { Vec::new() };
    let old_tree = Tree::of_snapshot(lint.project.root(), base, None, &lint.project.targets, &lint.exclude);
    let mut old = lint.filter(&old_tree, lint.scan(&old_tree)).findings;
    // What was unchecked before is no excuse for new unchecked content.
    old.retain(|Located { finding, .. }| {
        let content = |tree: &Tree<'_>| tree.open(&tree.followed(&finding.place.file)?).ok();
        let both = || content(&old_tree).zip(content(tree));
        finding.rule != "unscanned-file" || both().is_some_and(|(old, new)| old.equals(&new))
    });
    let mut new = Baseline::of(&old).compare(findings, tree).new;
    // A commit does not hold the files of its submodules, so their findings would always look new.
    let is_unchanged = |place: &Place| unchanged.iter().any(|folder| place.file.path().starts_with(folder));
    new.retain(|Located { finding, .. }| {
        !(is_unchanged(&finding.place) && finding.flow.iter().all(|step| is_unchanged(&step.place)))
    });
    Ok(new)
}

/// An entry is not fixed just because this run left out its file or its rule.
fn was_looked_for(lint: &Lint<'_>, tree: &Tree<'_>, entry: &Entry) -> bool {
    let name = FileName::new(&entry.path);
    let is_deleted =
        || lint.project.targets.iter().any(|target| name.path().starts_with(target)) && !tree.exists(&name);
    lint.shows_level(&entry.rule, entry.level)
        && lint.project.settings.selection.is_on(&entry.rule, &name)
        && (tree.lists(&name) || is_deleted())
}
