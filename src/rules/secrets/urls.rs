//! The password in `scheme://user:password@host`.

use super::kinds;
use super::literal::run_after;
use super::look::{Look, look};
use super::search::{Secret, Verdict};
use super::syntax::Dialect;
use crate::source::Span;

const MAX_AUTHORITY: usize = 512;

/// `slashes` is the `://`.
pub fn password(text: &str, slashes: Span, dialect: Dialect) -> Option<Secret> {
    let in_authority = |byte: u8| byte > b' ' && !b"/\"`\\".contains(&byte);
    let length = run_after(text.as_bytes(), slashes.end, MAX_AUTHORITY, in_authority);
    let authority = text.get(slashes.end..slashes.end + length)?;
    // A password may hold an `@` or a `'`, but after the host either belongs to the text around the URL.
    let first_at = authority.find('@')?;
    let host_end = authority[first_at..].find(['\'', ',', ';', '<', '>', ')']).map_or(length, |end| first_at + end);
    let login = &authority[..authority[..host_end].rfind('@')?];
    let kind = kinds::get(kinds::URL_PASSWORD);
    let end = slashes.end + login.len();
    let Some((user, written)) = login.split_once(':') else {
        // A token often stands in the user's place.
        let span = Span::new(slashes.end, end);
        return (look(login) == Look::Random).then(|| Secret::new(kind, span, Verdict::Doubtful));
    };
    let after_port = written.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_port.len() < written.len() && after_port.starts_with(['?', '#', ',', '\'', ';']);
    if is_port || user.contains(['?', '#', '\'', '[']) || (dialect.expands() && written.starts_with('$')) {
        return None;
    }
    let password = percent_decoded(written);
    let verdict = match if look(written) == Look::Reference { Look::Reference } else { look(&password) } {
        Look::Reference => return None,
        Look::Random | Look::Chosen => Verdict::Report(kind.level()),
        Look::Word if password != user => Verdict::Report(kind.level()),
        _ => Verdict::Doubtful,
    };
    Some(Secret::new(kind, Span::new(end - written.len(), end), verdict))
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut decoded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => decoded.extend([char::from(byte)].into_iter().chain(part[2..].chars())),
            None => decoded.extend(['%'].into_iter().chain(part.chars())),
        }
    }
    decoded
}
