//! The rules about code. Each is a function from the engine's events, or from the model, to findings.

mod advice;
mod fail_open;
mod fixes;
mod gates;
mod grading;
mod injection;
mod misuse;
mod paths;
mod randomness;
mod state;
mod syntax;
mod unchecked;
mod vocabulary;

pub use fail_open::{check as check_functions, is_check, may_fail_open};
pub use gates::check as check_gates;

use crate::finding::Finding;
use crate::flow::events::Event;
use crate::flow::tables::Library;
use crate::source::{Source, Span};

/// How many events before and after one a rule looks at, which keeps a huge function linear.
const REACH: usize = 500;

/// `events` are those of `code`, which is one function, statement or script.
pub fn check(events: &[Event], source: &Source, code: Span, library: &Library) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (at, event) in events.iter().enumerate() {
        let events = &events[at.saturating_sub(REACH)..events.len().min(at + REACH)];
        let tables = library.of(event.source().language);
        findings.extend(injection::check(event, events));
        findings.extend(misuse::check(event, events, library));
        findings.extend(paths::check(event));
        findings.extend(randomness::check(event, tables));
        findings.extend(state::check(event, events, source, code, tables));
        findings.extend(unchecked::check(event, events, tables));
    }
    findings
}

/// Keeps one finding for each fault: the gravest of its rule at its place, unless a rule that says more is there too.
pub fn one_for_each_fault(mut findings: Vec<Finding>) -> Vec<Finding> {
    let start = |finding: &Finding| (finding.place.file.clone(), finding.place.span.start);
    findings.sort_by(|a, b| {
        let rank =
            |f: &Finding| (start(f), f.rule.clone(), std::cmp::Reverse((f.level, f.place.span.end)), f.flow.len());
        rank(a).cmp(&rank(b)).then_with(|| a.cmp(b))
    });
    findings.dedup_by(|a, b| a.rule == b.rule && start(a) == start(b));
    let says_more = |other: &str, rule: &str| match rule {
        "shell-use" => matches!(other, "shell-injection" | "code-injection" | "remote-script"),
        "shell-injection" | "code-injection" => other == "remote-script",
        _ => false,
    };
    let mut kept = Vec::new();
    for group in findings.chunk_by(|a, b| start(a) == start(b)) {
        kept.extend(
            group.iter().filter(|finding| !group.iter().any(|other| says_more(&other.rule, &finding.rule))).cloned(),
        );
    }
    kept
}
