//! Generates `docs/rules.md`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Rule, rules, unmatched};

/// The numbers of the tests of bandit 1.9.4.
#[rustfmt::skip]
const BANDIT: [std::ops::RangeInclusive<u32>; 14] = [
    101..=108,
    110..=110,
    112..=113,
    201..=202,
    301..=308,
    310..=319,
    321..=321,
    323..=324,
    401..=409,
    411..=413,
    415..=415,
    501..=509,
    601..=615,
    701..=704,
];

const OPENING: &str = "\
<!-- Generated from rules/pages and rules/unmatched-codes.toml by `cargo test --lib reference`. -->
# Rules

`gatelint rules` prints this list, and `gatelint explain RULE` a rule's page: why it matters, a bad and a good example, and
the fix. All rules are on by default. The level is the highest that a rule usually gives. `--select` and `--ignore` take a
rule or a family. For `B602` or `S602`, see [the codes of bandit and ruff](#the-codes-of-bandit-and-ruff).
";

const CODES: &str = "
## The codes of bandit and ruff

A rule stands for the same kind of fault as these codes, and `# nosec` and `# noqa` with one of them suppress it. It does
not report the same lines: where the other tools report a call, a rule reports it only if it can do harm.
`gatelint explain B602` takes a code too.

| bandit | ruff | rule |
|---|---|---|
";

const NO_RULE: &str = "
### Codes with no rule

With those above, these are all the tests of bandit 1.9.4. The severity is bandit's.

| codes | test | severity | why not |
|---|---|---|---|
";

fn link(rule: &Rule) -> String {
    format!("[`{0}`](../rules/pages/{0}.md)", rule.id)
}

fn reference() -> String {
    let mut text = OPENING.to_owned();
    for family in rules().chunk_by(|a, b| a.family == b.family) {
        text += &format!("\n## {}\n\n| rule | level | CWE | what it reports |\n|---|---|---|---|\n", family[0].family);
        for rule in family {
            let cwe: Vec<String> = rule.cwe.iter().map(u32::to_string).collect();
            let about = format!("**{}.** {}", rule.summary, rule.description()).replace('|', "\\|");
            text += &format!("| {} | {} | {} | {about} |\n", link(rule), rule.level.name(), cwe.join(", "));
        }
    }
    text += CODES;
    let mut by_codes: BTreeMap<&[String], Vec<String>> = BTreeMap::new();
    for rule in rules().iter().filter(|rule| !rule.codes.is_empty()) {
        by_codes.entry(&rule.codes).or_default().push(link(rule));
    }
    for (codes, links) in by_codes {
        let of = |tool| codes.iter().filter(|code| code.starts_with(tool)).cloned().collect::<Vec<_>>().join(", ");
        text += &format!("| {} | {} | {} |\n", of('B'), of('S'), links.join(", "));
    }
    text += NO_RULE;
    for test in unmatched() {
        text += &format!("| {} | {} | {} | {} |\n", test.codes.join(", "), test.about, test.severity, test.reason);
    }
    text
}

#[test]
fn the_reference_is_current() {
    let (path, text) = (concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md"), reference());
    if std::fs::read_to_string(path).ok().as_ref() != Some(&text) {
        std::fs::write(path, text).unwrap();
        panic!("docs/rules.md was stale and has been written anew: commit it");
    }
}

#[test]
fn each_test_of_bandit_has_a_rule_or_a_reason() {
    let with_rule: BTreeSet<_> = rules().iter().flat_map(|rule| &rule.codes).collect();
    let with_reason: BTreeSet<_> = unmatched().iter().flat_map(|test| &test.codes).collect();
    assert!(with_rule.is_disjoint(&with_reason));
    for code in BANDIT.into_iter().flatten().map(|number| format!("B{number}")) {
        assert!(with_rule.contains(&code) || with_reason.contains(&code), "{code}");
    }
}
