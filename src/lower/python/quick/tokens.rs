//! Python's tokens. A line's first token carries its column, in place of tokens for indentation.

use crate::parse::outline::{is_word_byte, python_string_end};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Name,
    Keyword,
    Number,
    Text,
    Mark,
    LineEnd,
    End,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub class: Class,
    pub span: Span,
    pub column: usize,
}

pub fn scan(text: &str, code: Span, mut open_brackets: usize) -> Option<Vec<Token>> {
    let bytes = &text.as_bytes()[..code.end];
    let mut tokens = Vec::<Token>::with_capacity(code.range().len() / 6 + 4);
    let (mut at, mut line_start) = (code.start, memchr::memrchr(b'\n', &bytes[..code.start]).map_or(0, |end| end + 1));
    let end_line = |tokens: &mut Vec<Token>, at: usize| {
        if tokens.last().is_some_and(|last| last.class != Class::LineEnd) {
            tokens.push(Token { class: Class::LineEnd, span: Span::new(at, at), column: 0 });
        }
    };
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        let run = |from: usize, is_part: &dyn Fn(usize) -> bool| {
            (from..bytes.len()).find(|at| !is_part(*at)).unwrap_or(bytes.len())
        };
        at += 1;
        let class = match byte {
            b' ' | b'\t' => continue,
            b'\n' => {
                line_start = at;
                if open_brackets == 0 {
                    end_line(&mut tokens, start);
                }
                continue;
            }
            b'#' => {
                at = memchr::memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length);
                continue;
            }
            b'\\' if bytes.get(at) == Some(&b'\n') => {
                at += 1;
                continue;
            }
            b'\'' | b'"' => {
                at = python_string_end(bytes, start)?;
                Class::Text
            }
            b'0'..=b'9' | b'.' if byte != b'.' || bytes.get(at).is_some_and(u8::is_ascii_digit) => {
                let is_sign = |at: usize| {
                    matches!(bytes[at], b'+' | b'-')
                        && bytes[at - 1] | 32 == b'e'
                        && bytes.get(start + 1) != Some(&b'x')
                };
                at = run(at, &|at| is_word_byte(bytes[at]) || bytes[at] == b'.' || is_sign(at));
                // `1if x else y` is left to tree-sitter.
                bytes[start..at]
                    .iter()
                    .all(|byte| b"0123456789abcdefox_.+-".contains(&byte.to_ascii_lowercase()))
                    .then_some(Class::Number)?
            }
            _ if is_word_byte(byte) => {
                at = run(at, &|at| is_word_byte(bytes[at]));
                let word = text.get(start..at).filter(|word| word.is_ascii())?;
                if matches!(bytes.get(at), Some(b'\'' | b'"'))
                    && word.len() <= 2
                    && word.bytes().all(|byte| b"rbufRBUF".contains(&byte))
                {
                    at = python_string_end(bytes, at)?;
                    Class::Text
                } else if is_keyword(word) {
                    Class::Keyword
                } else {
                    Class::Name
                }
            }
            _ => {
                open_brackets = (open_brackets + usize::from(b"([{".contains(&byte)))
                    .checked_sub(usize::from(b")]}".contains(&byte)))?;
                at = start + mark_length(&bytes[start..]);
                Class::Mark
            }
        };
        tokens.push(Token { class, span: Span::new(start, at), column: start - line_start });
    }
    end_line(&mut tokens, code.end);
    tokens.push(Token { class: Class::End, span: Span::new(code.end, code.end), column: 0 });
    Some(tokens)
}

fn mark_length(rest: &[u8]) -> usize {
    match rest {
        [b'*', b'*', b'=', ..]
        | [b'/', b'/', b'=', ..]
        | [b'<', b'<', b'=', ..]
        | [b'>', b'>', b'=', ..]
        | [b'.', b'.', b'.', ..] => 3,
        [b'*', b'*', ..] | [b'/', b'/', ..] | [b'<', b'<', ..] | [b'>', b'>', ..] | [b'-', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^@<>=!:".contains(first) => 2,
        _ => 1,
    }
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(word, "and" | "as" | "assert" | "async" | "await" | "break" | "class" | "continue" | "def" | "del" | "elif"
        | "else" | "except" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is" | "lambda" | "nonlocal"
        | "not" | "or" | "pass" | "raise" | "return" | "try" | "while" | "with" | "yield" | "True" | "False" | "None")
}
