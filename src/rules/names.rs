//! Takes identifiers apart.

/// The runs of letters in a name, cut before capitals: `allowedHTTPCommands` has three.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        let word;
        (word, rest) = rest.split_at(if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small });
        Some(word).filter(|word| !word.is_empty())
    })
}
