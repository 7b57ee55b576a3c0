//! Reads a launcher's own options, up to the word that it starts.

use super::table::{Launcher, Operand};
use super::{Dialect, Input, dialect, is_unknown};

pub struct Options<'a> {
    /// The first word that is not the launcher's own, and what it is.
    pub operand: usize,
    pub then: Operand,
    /// Code or a file of code that an option names.
    pub input: Option<Input>,
    pub glued: usize,
    pub placeholder: Option<&'a str>,
    pub stdin: bool,
    pub inert: bool,
}

impl<'a> Options<'a> {
    pub fn read(launcher: &Launcher, words: &[&'a str], start: usize) -> Self {
        let then = launcher.then;
        let mut this =
            Self { operand: start, then, input: None, glued: 0, placeholder: None, stdin: false, inert: false };
        let (mut operands_left, mut has_operand) = (launcher.operands, false);
        let mut options_ended = then == Operand::Actions;
        while let Some(&word) = words.get(this.operand) {
            if !options_ended && word == "--" {
                options_ended = true;
                // In `kubectl exec $pod -c box -- sh`, the unknown word was the operand after all.
                operands_left = if has_operand { 0 } else { operands_left };
            } else if !options_ended && is_option(launcher, word) {
                this.option_word(launcher, words);
                // All that follows `cmd /C` is the command, and all that follows Python's code is for that code.
                options_ended = (launcher.long && this.then != then)
                    || (launcher.dialect.is_some() && this.input.is_some() && !launcher.code.has("-e"));
            } else if operands_left > 0 {
                has_operand = true;
                operands_left -= usize::from(!may_be_options(launcher, words, this.operand));
            } else {
                let is_assignment = launcher.assignments && word.contains('=') && !word.starts_with('/');
                let options_may_follow = launcher.permutes && !options_ended && this.then != Operand::Program;
                if !is_assignment && !options_may_follow {
                    break;
                }
            }
            this.operand += 1;
        }
        this.operand = this.operand.min(words.len());
        this
    }

    fn option_word(&mut self, launcher: &Launcher, words: &[&'a str]) {
        let word = words[self.operand];
        if launcher.long {
            self.option(launcher, &word.to_ascii_lowercase(), None, words);
        } else if word.starts_with("--") || word == "-" {
            let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            self.option(launcher, name, value, words);
        } else {
            for (at, letter) in word.char_indices().skip(1) {
                let name = format!("-{letter}");
                // A shell takes the value of `-o` from the next word, wherever in a bundle it stands.
                let is_shell = launcher.dialect == Some(Dialect::Posix);
                let takes_rest = !is_shell && (launcher.takes_value(&name) || launcher.attached.has(&name));
                let rest = &word[at + letter.len_utf8()..];
                self.option(launcher, &name, Some(rest).filter(|rest| takes_rest && !rest.is_empty()), words);
                if takes_rest {
                    break;
                }
            }
        }
    }

    fn option(&mut self, launcher: &Launcher, name: &str, mut value: Option<&'a str>, words: &[&'a str]) {
        if value.is_none() && launcher.takes_value(name) {
            self.operand += 1;
            value = words.get(self.operand).copied();
        }
        let at = self.operand;
        match value {
            Some(code) if launcher.code.has(name) => match &mut self.input {
                Some(Input::Words(earlier)) => earlier.end = at + 1,
                _ => (self.input, self.glued) = (Some(Input::Words(at..at + 1)), words[at].len() - code.len()),
            },
            Some(_) if launcher.file.has(name) => self.input = Some(Input::File(at)),
            _ if launcher.placeholder.has(name) => self.placeholder = value.or(Some("{}")),
            _ if launcher.as_text.has(name) => {
                self.then = if launcher.long { Operand::Text } else { Operand::FirstText };
            }
            _ if launcher.as_program.has(name) => self.then = Operand::Program,
            _ if launcher.as_stdin.has(name) => self.stdin = true,
            // `+n` undoes `-n`.
            _ if launcher.inert.has(name) => self.inert = !words.get(at).is_some_and(|word| word.starts_with('+')),
            _ => {}
        }
    }
}

fn is_option(launcher: &Launcher, word: &str) -> bool {
    match word.as_bytes() {
        [b'-'] => launcher.dialect.is_none() && launcher.then != Operand::Script,
        [b'-', ..] => launcher.dialect.is_some() || !launcher.long,
        [b'+', _, ..] => launcher.dialect == Some(Dialect::Posix),
        [b'/', _] | [b'/', _, b':', ..] => launcher.long && launcher.dialect.is_some(),
        _ => false,
    }
}

/// Whether an unknown word stands for options, since the host or the container is still to come:
/// `ssh $OPTIONS me@host ls`, `docker run $OPTIONS image sh -c ls`.
fn may_be_options(launcher: &Launcher, words: &[&str], at: usize) -> bool {
    let [word, next, after, ..] = words[at..] else { return false };
    if !launcher.remote || !is_unknown(word) {
        return false;
    }
    if launcher.then == Operand::Text {
        return next.contains('@') && !next.contains(' ');
    }
    (next.starts_with('-') && next != "--")
        || (!next.starts_with('-') && dialect(after).is_some() && !is_launcher(next))
}

fn is_launcher(word: &str) -> bool {
    super::table::find(super::program_name(word)).is_some()
}
