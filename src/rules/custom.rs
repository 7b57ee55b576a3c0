//! The rules that a project writes for itself.
