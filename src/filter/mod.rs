//! Decides which findings count: selection and levels, inline suppressions, and what is already known.

mod baseline;
mod comments;
mod directive;
mod selection;
mod suppress;
mod test_code;

pub use baseline::{Baseline, Entry};
pub use directive::MARK;
pub use selection::{Choice, Selection, Selector};
pub use suppress::suppress;
pub use test_code::lower_in_tests;
