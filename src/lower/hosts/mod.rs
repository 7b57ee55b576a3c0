//! Finds the shell text in a file: a script, a workflow's steps, `RUN` lines, recipes, the blocks of BUILD.md.

use crate::parse::syntax::Limit;
use crate::source::{Source, Span};

/// Shell text as the shell receives it, with a [`super::model::hole_mark`] wherever the host pastes something in.
#[derive(Clone, Debug)]
pub struct Script {
    pub text: String,
    /// The host starts the shell with `-o pipefail`.
    pub pipefail: bool,
}

impl Script {
    /// Text from a value in other code. Every place in it is `span`, the place of that value.
    pub fn nested(text: String, span: Span) -> Self {
        Self { text, pipefail: false }
    }
}

pub fn scripts(source: &Source) -> Result<Vec<Script>, Limit> {
    Ok(Vec::new())
}
