//! SARIF: a rule for each criterion, and a result for each reason why one is not met.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_sarif::sarif::{self as types, ResultLevel};

use super::Report;
use crate::catalog::Rule;
use crate::finding::Level;
use crate::locate::digest;
use crate::report::sarif::{self, MAX_RESULTS};
use crate::verify::Judged;
use crate::verify::evidence::{Bearing, Evidence};

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    const HELP: &str = "Meet the criterion or waive it. `gatelint verify` shows all the evidence.";
    let rule = |judged: &Judged<'_>| sarif::descriptor(&Rule::custom(&judged.id(), &judged.text(), HELP, Level::Error));
    let mut results = Vec::new();
    for (index, judged) in report.judged.iter().enumerate().filter(|(_, judged)| !judged.verdict.is_met()) {
        let reasons = judged.evidence.iter().filter(|item| !matches!(item.bearing, Bearing::Seen | Bearing::Waiver));
        results.extend(reasons.map(|item| result(judged, index, item)));
    }
    let total = results.len();
    results.truncate(MAX_RESULTS);
    let mut run = sarif::run(report.judged.iter().map(rule).collect(), results);
    // Without a category of its own, an upload of this log would replace that of `lint`.
    run.automation_details = Some(types::RunAutomationDetails::builder().id("gatelint-verify/").build());
    report.partial().inspect(|partial| sarif::warn(&mut run, partial));
    if total > MAX_RESULTS {
        sarif::warn(&mut run, &format!("Only the first {MAX_RESULTS} of {total} results are in this log."));
    }
    sarif::write_run(run, out)
}

/// Evidence with no place of its own stands on the criterion.
fn result(judged: &Judged<'_>, rule_index: usize, item: &Evidence) -> types::Result {
    let place = item.place.as_ref().unwrap_or(&judged.home);
    let first_line = item.text.lines().next().unwrap_or_default();
    let fingerprint = digest(&[judged.id().as_bytes(), place.fingerprint().as_bytes(), first_line.as_bytes()]);
    let fingerprints = [("primaryLocationLineHash", place.line_hash.clone()), ("gatelint/v1", fingerprint)];
    types::Result::builder()
        .rule_id(judged.id())
        .rule_index(rule_index as i64)
        .level(ResultLevel::Error)
        .message(sarif::message(&format!("{} is not met ({}): {}", judged.id(), judged.text(), item.text)))
        .locations(vec![sarif::location(&place.site, "")])
        .partial_fingerprints(BTreeMap::from(fingerprints.map(|(name, value)| (name.to_owned(), value))))
        .build()
}
