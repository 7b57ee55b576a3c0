//! The shell blocks of a Markdown file.

use super::{Script, lines, with_line_end};
use crate::lower::mapped::Mapped;

pub fn scripts(text: &str) -> Vec<Script> {
    let mut scripts = Vec::new();
    let mut lines = lines(text);
    while let Some(line) = lines.next() {
        let opening = text[line.clone()].trim_start_matches([' ', '\t', '>', '-', '*', '+', '.', ')']);
        let opening = opening.trim_start_matches(|c: char| c.is_ascii_digit() || " .)".contains(c));
        let Some(mark) = opening.chars().next().filter(|mark| matches!(mark, '`' | '~')) else { continue };
        let info = opening.trim_start_matches(mark);
        let fence = &opening[..opening.len() - info.len()];
        if fence.len() < 3 || info.contains('`') {
            continue;
        }
        let margin = &text[line.start..line.end - opening.len()];
        let is_margin = |byte: &u8| b" \t".contains(byte) || (*byte == b'>' && margin.contains('>'));
        let language =
            info.trim_start_matches([' ', '{', '.']).split(|c: char| !c.is_alphanumeric() && c != '-').next();
        let language = language.unwrap_or_default().to_ascii_lowercase();
        let is_session = matches!(language.as_str(), "console" | "shell-session" | "sh-session");
        let mut block = Mapped::default();
        for line in lines.by_ref() {
            let mut start = line.start + text[line.clone()].bytes().take(margin.len()).take_while(is_margin).count();
            let content = &text[start..line.end];
            if content.trim().starts_with(fence) && content.trim().trim_matches(mark).is_empty() {
                break;
            }
            if content.starts_with("$ ") {
                start += 2;
            } else if is_session && !block.text.ends_with("\\\n") {
                continue;
            }
            block.copy(text, with_line_end(text, start..line.end));
        }
        if is_session || matches!(language.as_str(), "bash" | "sh" | "shell" | "zsh") {
            scripts.push(Script::new(block));
        }
    }
    scripts
}
