//! Escapes and brace templates, which Python and Rust write alike.

/// Resolves backslash escapes. One that is not known stays as written.
pub fn unescape(written: &str) -> String {
    let mut text = String::with_capacity(written.len());
    let mut rest = written;
    while let Some((before, escape)) = rest.split_once('\\') {
        text.push_str(before);
        let coded = |digits: Option<&str>, radix| u32::from_str_radix(digits?, radix).ok().and_then(char::from_u32);
        let (meaning, length) = match escape.as_bytes() {
            [b'\n', ..] => {
                rest = &escape[1..];
                continue;
            }
            [b'n', ..] => (Some('\n'), 1),
            [b't', ..] => (Some('\t'), 1),
            [b'r', ..] => (Some('\r'), 1),
            [plain @ (b'\\' | b'\'' | b'"'), ..] => (Some(*plain as char), 1),
            [b'x', ..] => (coded(escape.get(1..3), 16), 3),
            [b'u', b'{', digits @ ..] => {
                let end = 2 + digits.iter().take(8).position(|byte| *byte == b'}').unwrap_or(0);
                (coded(escape.get(2..end), 16), end + 1)
            }
            [b'u', ..] => (coded(escape.get(1..5), 16), 5),
            [b'U', ..] => (coded(escape.get(1..9), 16), 9),
            digits => {
                let length = digits.iter().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
                (coded(escape.get(..length), 8), length)
            }
        };
        text.push(meaning.unwrap_or('\\'));
        rest = if meaning.is_some() { &escape[length..] } else { escape };
    }
    text + rest
}

#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// `{name:spec}`. The name is empty for the next argument; the spec begins with its `:` or `!`.
    Field {
        name: &'a str,
        spec: &'a str,
    },
}

pub fn brace_template(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        if brace == "}" || after.starts_with('{') {
            pieces.push(Piece::Text(&rest[..=at]));
            rest = after.strip_prefix(brace).unwrap_or(after);
            continue;
        }
        let Some((field, tail)) = after.split_once('}') else { break };
        let (name, spec) = field.split_at(field.find([':', '!']).unwrap_or(field.len()));
        pieces.extend([Piece::Text(&rest[..at]), Piece::Field { name: name.trim(), spec }]);
        rest = tail;
    }
    pieces.push(Piece::Text(rest));
    pieces
}

/// Whether Python accepts only a number under this format spec.
pub fn is_numeric_spec(spec: &str) -> bool {
    spec.starts_with(':') && spec.ends_with(['d', 'f', 'x', 'X', 'o', 'b', 'e', 'g', 'n', '%'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_resolved_and_unknown_ones_kept() {
        assert_eq!(unescape(r"\x2dc \u{73}\u0068 \055 \d\\ \é\"), "-c sh - \\d\\ \\é\\");
    }

    #[test]
    fn doubled_braces_are_text() {
        let pieces = brace_template("${{a}} {b:?}");
        let field = Piece::Field { name: "b", spec: ":?" };
        assert_eq!(pieces, [Piece::Text("${"), Piece::Text("a}"), Piece::Text(" "), field, Piece::Text("")]);
    }
}
