//! The search of a file's text that decides whether it is parsed for these rules.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;

use super::names::{self, MAX_NAME, Naming};
use super::programs::{self, Evidence};
use super::{entry, switches};
use crate::source::{Language, Source};

/// How far from a test its subject is looked for.
const NEAR: usize = 40;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cues {
    /// It names a command allowlist or a switch. Whatever is found by such a name has this cue.
    pub named: bool,
    /// It may hold a list that only its content or its use gives away. Without this cue no such list is looked for,
    /// not even by `--exhaustive`.
    pub hinted: bool,
}

impl Cues {
    pub fn any(self) -> bool {
        self.named || self.hinted
    }
}

/// Each stem in small letters, with a capital and in capitals. Ignoring case would forgo the vectorised search.
static STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let spellings = |stem: &str| [stem.to_owned(), stem[..1].to_uppercase() + &stem[1..], stem.to_uppercase()];
    let agents = switches::agents().iter().filter(|agent| !agent.flags.is_empty());
    let patterns = names::stems().flat_map(spellings).chain(agents.flat_map(|agent| agent.names.clone()));
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(patterns).expect("the stems are few and short")
});

pub fn in_code(source: &Source) -> Cues {
    let text = source.text.as_str();
    let (named, possible) = names_in(text, |before, after| {
        after.starts_with(['=', ':', '"', '\'']) || before.ends_with(['.', '$', '{']) || after.starts_with("+=")
    });
    let near_command = |marks: &[&str]| marks.iter().any(|mark| has_command_near(text, mark));
    let hinted = match source.language {
        Language::Python | Language::Rust if possible => {
            has_program_literal(text, Evidence::Language) || near_command(&["startswith(", "starts_with("])
        }
        Language::Python => near_command(&[" not in "]) && has_program_literal(text, Evidence::Program),
        Language::Rust => near_command(&[".contains(", "matches!("]) && has_program_literal(text, Evidence::Program),
        _ => possible || text.contains("exec \"$@\"") || text.contains("SSH_ORIGINAL_COMMAND"),
    };
    Cues { named, hinted }
}

pub fn in_settings(text: &str) -> Cues {
    let (named, possible) = names_in(text, |before, after| {
        let quotes = ['"', '\'', ' '];
        after.trim_start_matches(quotes).starts_with([':', '=', ']', '.', '\n'])
            || before.trim_end_matches(quotes).ends_with([':', '='])
    });
    // No one escapes a plain letter, except to hide a key.
    let escapes_a_letter = |escape: &str| {
        memmem::find_iter(text.as_bytes(), escape).any(|at| text[at + escape.len()..].starts_with(['4', '5', '6', '7']))
    };
    Cues { named, hinted: possible || ["\\u00", "\\x", "\\U000000"].into_iter().any(escapes_a_letter) }
}

/// Whether the text has an explicit name, and whether it has a possible one. `is_bound` gets the text around a plain
/// word such as "allowed", and tells a name from prose.
fn names_in(text: &str, is_bound: impl Fn(&str, &str) -> bool) -> (bool, bool) {
    let (mut named, mut possible) = (false, false);
    let mut agents_seen = Vec::new();
    for found in STEMS.find_iter(text) {
        let stem = &text[found.range()];
        if let Some(agent) = switches::agents().iter().find(|agent| agent.names.iter().any(|name| name == stem)) {
            if !agents_seen.contains(&stem) {
                agents_seen.push(stem);
                named |= agent.flags.iter().any(|flag| has_word(text, flag));
            }
            continue;
        }
        let mut previous = "";
        for joiners in ["_", "_-", "_-."] {
            let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || joiners.as_bytes().contains(byte);
            let start = found.start() - text[..found.start()].bytes().rev().take(MAX_NAME).take_while(is_part).count();
            let end = found.end() + text[found.end()..].bytes().take(MAX_NAME).take_while(is_part).count();
            let name = &text[start..end];
            if std::mem::replace(&mut previous, name) == name {
                continue;
            }
            let is_plain = name.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'.');
            if is_plain && !name.ends_with("list") {
                let after = text[end..].trim_start_matches(' ');
                named |= switches::is_mode(name);
                possible = possible || (is_bound(&text[..start], after) && names::read(name).permits());
                continue;
            }
            let naming = names::read(name);
            named = named || naming.is_explicit() || switches::is_cue(name);
            possible |= naming == Naming::Possible;
        }
        if named && possible {
            break;
        }
    }
    (named, possible)
}

fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |at: usize| text.as_bytes().get(at).is_none_or(|byte| !names::is_name_byte(*byte));
    memmem::find_iter(text.as_bytes(), word).any(|at| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}

fn has_command_near(text: &str, mark: &str) -> bool {
    memmem::find_iter(text.as_bytes(), mark).any(|at| {
        let end = at + mark.len();
        let before = text[text.ceil_char_boundary(at.saturating_sub(NEAR))..at].rsplit('\n').next();
        let after = text[end..text.floor_char_boundary(end + NEAR)].split('\n').next();
        before.into_iter().chain(after).any(|side| names::roles(side).any(|role| role == names::Role::Command))
    })
}

/// Whether some string starts with a program's name or with a rule of an agent's shell tool.
fn has_program_literal(text: &str, least: Evidence) -> bool {
    memchr::memchr2_iter(b'"', b'\'', text.as_bytes()).any(|quote| {
        let rest = text[quote + 1..].trim_start_matches('^');
        let length = rest.bytes().take(NEAR).take_while(|byte| names::is_name_byte(*byte) || *byte == b'/').count();
        let (word, after) = rest.split_at(length);
        length > 1
            && after.starts_with(['"', '\'', ' ', ',', '(', '\\'])
            && (programs::evidence(word) >= least || entry::is_shell_tool(word))
    })
}
