//! What a list of words starts: the programs behind wrappers, and the text that one of them runs as code.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `sh` and its kin, `eval`, and the far side of `ssh`.
    Posix,
    /// `cmd`, PowerShell, `fish` and `csh`.
    OtherShell,
    /// `python`, `node`, `perl` and their kin.
    Interpreter,
}

/// Where a shell or an interpreter takes its program from. Indices count words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// These words, joined by spaces: one after `sh -c`, all after `cmd /C`, `eval` or `ssh HOST`.
    Words(Range<usize>),
    /// The file that this word names, also for `source` and `.`.
    File(usize),
    Stdin,
}

/// One program that the words start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The program's word, and the end of its arguments.
    pub words: Range<usize>,
    pub runs: Option<(Dialect, Input)>,
    /// Text in its arguments that `find` or `xargs -I` replaces by a file name or an input line.
    pub placeholder: Option<String>,
    /// `xargs` adds words from its input after the arguments.
    pub appended: bool,
    /// It runs on another machine or in a container.
    pub remote: bool,
}

/// Every program that `words` starts, outermost first. Unknown text in a word is a [`super::model::hole_mark`].
pub fn launches(words: &[&str]) -> Vec<Launch> {
    Vec::new()
}

/// A program's name without folder, `.exe` or version: `python` for `/usr/bin/python3.12`.
pub fn program_name(word: &str) -> &str {
    word
}

/// The language that this program runs, if it is a shell or an interpreter.
pub fn dialect(word: &str) -> Option<Dialect> {
    None
}
