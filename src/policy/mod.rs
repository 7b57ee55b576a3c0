//! Command policies.

use crate::error::Result;

#[derive(Clone, Debug)]
pub struct Policy {}

/// The text of one policy file, and the name by which findings and errors cite it.
#[derive(Clone, Debug)]
pub struct Layer {
    pub name: String,
    pub text: String,
}

impl Layer {
    /// The embedded default policy.
    pub fn builtin() -> Self {
        Self { name: String::new(), text: String::new() }
    }
}

impl Policy {
    /// Merges the layers, the baseline first.
    pub fn from_layers(layers: &[Layer]) -> Result<Self> {
        Ok(Self {})
    }

    /// Why the policy refuses this program and its arguments, or `None` if it admits them.
    pub(crate) fn refusal(&self, argv: &[String]) -> Option<String> {
        None
    }
}
