use super::Outcome;
use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(args: &Args) -> Result<Outcome> {
    Ok(Outcome::Failed)
}
