//! What a list of words starts: the programs behind wrappers, and the text that one of them runs as code.

mod options;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::options::Options;
use self::table::{Launcher, Operand};
use super::model::{Expr, Kind, hole_index, hole_mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// The program's word, and the end of its arguments.
    pub words: Range<usize>,
    pub runs: Option<(Dialect, Input)>,
    /// The bytes of the option that shares a word with the code, as in `--command=ls`.
    pub glued: usize,
    /// Text in its arguments that `find` or `xargs -I` replaces by a file name or an input line.
    pub placeholder: Option<String>,
    /// `xargs` adds words from its input after the arguments.
    pub appended: bool,
    /// It, or the code that it runs, runs on another machine or in a container.
    pub remote: bool,
    /// It runs there itself, as `ssh` does not.
    pub is_elsewhere: bool,
}

/// Every program that `words` starts, outermost first. Unknown text in a word is a [`super::model::hole_mark`].
pub fn launches(words: &[&str]) -> Vec<Launch> {
    let first = Launch { words: 0..words.len(), ..Launch::default() };
    let mut found = Vec::from_iter((!words.is_empty()).then_some(first));
    let mut next = 0;
    while let Some(launch) = found.get_mut(next) {
        let started = follow(&words[..launch.words.end], launch);
        found.extend(started.into_iter().filter(|inner| !inner.words.is_empty()));
        next += 1;
    }
    found
}

/// The hole that [`word_text`] gives for whatever the shell itself expands.
pub const EXPANSION: usize = usize::MAX;

/// A word as it is written, for [`launches`]. No variable is looked up.
pub fn word_text(word: &Expr) -> String {
    match &word.kind {
        Kind::Str(text) => text.to_string(),
        Kind::Hole(index, _) => hole_mark(*index).into(),
        Kind::Format(parts) => parts.iter().map(word_text).collect(),
        _ => hole_mark(EXPANSION).into(),
    }
}

/// Whether further words can make this program start another one.
pub fn is_wrapper(word: &str) -> bool {
    table::find(program_name(word))
        .is_some_and(|launcher| launcher.then == Operand::Program || launcher.dialect == Some(Dialect::Posix))
}

/// A program's name without folder, `.exe` or version: `python` for `/usr/bin/python3.12`.
pub fn program_name(word: &str) -> &str {
    let base = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = base.strip_suffix(".exe").or(base.strip_suffix(".EXE")).unwrap_or(base);
    // Only a shell or an interpreter has a version there: `base64` and `bzip2` are whole names.
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_versioned = || stem == "pip" || table::find(stem).is_some_and(|launcher| launcher.dialect.is_some());
    if stem.len() < name.len() && is_versioned() { stem } else { name }
}

/// The language that this program runs, if it is a shell or an interpreter.
pub fn dialect(word: &str) -> Option<Dialect> {
    table::find(program_name(word))?.dialect
}

/// Notes the code that `launch` runs, and returns the programs that it starts. `words` end with its arguments.
fn follow(words: &[&str], launch: &mut Launch) -> Vec<Launch> {
    let mut name = program_name(words[launch.words.start]);
    let mut at = launch.words.start + 1;
    let Some(mut launcher) = table::find(name) else {
        return Vec::from_iter(shell_behind_unknown(words, at - 1).map(|start| launch.inner(start..words.len())));
    };
    let mut options = Options::read(launcher, words, at);
    while launcher.then == Operand::Subcommand {
        at = options.operand;
        let Some(child) = words.get(at).and_then(|word| table::find(&format!("{name}/{word}"))) else {
            return Vec::new();
        };
        (name, launcher) = (words[at], child);
        options = Options::read(launcher, words, at + 1);
    }
    if launcher.then == Operand::Actions {
        return actions(launcher, words, launch);
    }
    if options.inert {
        return Vec::new();
    }
    let operand = options.operand;
    if let Some(input) = input(launcher, &options, words) {
        launch.runs = Some((launcher.dialect.unwrap_or(Dialect::Posix), input));
        launch.glued = options.glued;
        launch.remote |= launcher.remote;
        return Vec::new();
    }
    if options.then != Operand::Program {
        return Vec::new();
    }
    let mut inner = launch.inner(operand..words.len());
    inner.remote |= launcher.remote;
    inner.is_elsewhere = inner.remote;
    inner.appended |= launcher.appends && options.placeholder.is_none();
    inner.placeholder = options.placeholder.map(str::to_owned).or(inner.placeholder);
    vec![inner]
}

/// Where the code comes from, if the launcher runs any.
fn input(launcher: &Launcher, options: &Options, words: &[&str]) -> Option<Input> {
    let at = options.operand;
    if options.input.is_some() {
        return options.input.clone();
    }
    let Some(&operand) = words.get(at) else {
        let reads_stdin = launcher.dialect.is_some() || launcher.remote || launcher.then == Operand::Stdin;
        return match options.then {
            // `xargs sh -c` finds its code in the word that is still to come.
            Operand::FirstText if launcher.dialect.is_some() => Some(Input::Words(at..at)),
            Operand::Script | Operand::Text | Operand::Stdin if reads_stdin => Some(Input::Stdin),
            _ => options.stdin.then_some(Input::Stdin),
        };
    };
    let names_stdin = matches!(operand, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0");
    match options.then {
        Operand::Script if options.stdin || names_stdin => Some(Input::Stdin),
        Operand::Script => Some(Input::File(at)),
        Operand::Text if names_stdin => Some(Input::Stdin),
        Operand::Text => {
            // The inputs of `parallel` are not part of its command.
            let length = words[at..].iter().take_while(|word| !word.starts_with(":::")).count();
            Some(Input::Words(at..if length == 0 { words.len() } else { at + length }))
        }
        Operand::FirstText => Some(Input::Words(at..at + 1)),
        Operand::Stdin => Some(Input::Stdin),
        _ => None,
    }
}

/// The programs after `-exec` and its kin, each up to its `;` or `{} +`.
fn actions(launcher: &Launcher, words: &[&str], outer: &Launch) -> Vec<Launch> {
    /// A `find` that is started by one that is started by one… is not followed for ever.
    const MOST_NESTED: usize = 8;
    let mut found = Vec::new();
    let mut at = outer.words.start + 1;
    let earlier = words[..outer.words.start].iter().rev().take_while(|word| **word != ";").take(256);
    if earlier.filter(|word| launcher.code.has(word)).count() > MOST_NESTED {
        return found;
    }
    while let Some(action) = (at..words.len()).find(|&index| launcher.code.has(words[index])) {
        let ends = |&index: &usize| words[index] == ";" || (words[index] == "+" && words[index - 1] == "{}");
        at = (action + 1..words.len()).find(ends).unwrap_or(words.len());
        found.push(Launch { placeholder: Some("{}".to_owned()), ..outer.inner(action + 1..at) });
    }
    found
}

/// In `$SUDO -E bash`, the unknown word is a wrapper or nothing.
fn shell_behind_unknown(words: &[&str], at: usize) -> Option<usize> {
    let next = is_unknown(words[at]).then(|| (at + 1..words.len()).find(|&index| !words[index].starts_with('-')))??;
    (dialect(words[next]) == Some(Dialect::Posix)).then_some(next)
}

fn is_unknown(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| hole_index(c).is_some())
}

impl Launch {
    fn inner(&self, words: Range<usize>) -> Self {
        Self { words, runs: None, glued: 0, ..self.clone() }
    }
}
