//! The Bash front end.

use super::hosts::Script;
use super::model::Lowered;

pub fn lower(script: &Script) -> Lowered {
    Lowered::default()
}
