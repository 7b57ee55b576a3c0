//! Follows values through the model, in every language, and tells the rules what it saw as [`events::Event`]s.

mod conditions;
pub mod engine;
pub mod events;
mod exposure;
pub mod home;
mod patterns;
pub mod project;
pub mod safety;
pub mod tables;
pub mod value;
