//! Follows values through the model.

pub mod tables;
