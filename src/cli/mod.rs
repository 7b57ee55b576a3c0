//! The command line.

mod init;
mod policy;
mod rules;
mod verify;

/// Runs the command line of this process.
pub fn run() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}

/// How a command ended, if it could be done at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Clean,
    Failed,
}
