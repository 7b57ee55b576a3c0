//! `large-file`, `non-ascii-name` and `hidden-unicode`.

use crate::finding::Finding;
use crate::source::{FileName, Source};

pub fn check_name(name: &FileName) -> Option<Finding> {
    None
}

pub fn check_size(name: &FileName, size: u64, limit: u64) -> Option<Finding> {
    None
}

pub fn check_text(source: &Source) -> Vec<Finding> {
    Vec::new()
}
