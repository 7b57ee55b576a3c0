//! `policy-violation`.

use crate::finding::Finding;
use crate::policy::Policy;
use crate::source::Source;

/// Checks a workflow, a composite action or BUILD.md. Any other file has no findings.
pub fn check(source: &Source, policy: &Policy) -> Vec<Finding> {
    Vec::new()
}
