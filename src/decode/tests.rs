//! Examples and properties of the decoders.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn decoded(name: &str, bytes: &[u8]) -> Option<String> {
    match read(&FileName::new(name), &Content::Memory(bytes.into())).unwrap() {
        Decoded::Whole(source, _) => Some(source.text),
        Decoded::Binary | Decoded::Large(_) => None,
    }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// The ways in which editors save `text`.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let forms = ["\n", "\r\n", "\r"].into_iter().flat_map(|end| {
        let plain = text.replace('\n', end);
        let marked = format!("\u{FEFF}{plain}");
        [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes), marked.into(), plain.into()]
    });
    forms.collect()
}

#[test]
fn single_byte_and_declared_encodings() {
    assert_eq!(decoded("a.py", b"x = 'caf\xE9'\n").unwrap(), "x = 'café'\n");
    assert_eq!(decoded("a.py", b"# \xE9 \xC3\xA9\n").unwrap(), "# é é\n");
    assert_eq!(decoded("a.py", b"# -*- coding: cp1251 -*-\n'\xE4\xE0'").unwrap(), "# -*- coding: cp1251 -*-\n'да'");
    // The second byte of this character is a backslash in ASCII.
    assert_eq!(decoded("a.py", b"# coding=shift_jis\n'\x95\x5C'").unwrap(), "# coding=shift_jis\n'表'");
    assert_eq!(Form::of(&FileName::new("a.py"), b"#!x\n# coding: UTF_7\n").unwrap().foreign_coding, Some("utf-7"));
}

#[test]
fn utf16_needs_no_mark_and_a_mark_alone_is_not_utf16() {
    assert_eq!(decoded("notes", &utf16("some text\n", u16::to_le_bytes)).unwrap(), "some text\n");
    assert_eq!(decoded("notes", &utf16("some text\n", u16::to_be_bytes)).unwrap(), "some text\n");
    assert!(decoded("a.sh", b"\xFF\xFE\neval \"$1\"\n").unwrap().contains("eval"));
    assert!(decoded("a.sh", b"\xFF\xFE\0\neval \"$1\"\n").unwrap().contains("eval"));
}

#[test]
fn a_nul_hides_no_text() {
    assert_eq!(decoded("run", b"#!/bin/sh\nev\0al x\n").unwrap(), "#!/bin/sh\neval x\n");
    assert_eq!(decoded("notes", b"one\0two\n").unwrap(), "one two\n");
    assert_eq!(decoded("a.png", b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\x01\0\0\0\x01\0\x08\x06\0\0\0"), None);
}

#[test]
fn restoring_keeps_mixed_line_ends_and_latin_1() {
    let restored = restore(&FileName::new("a.py"), b"a\r\n\xE9 = old\nc\r\nd", "a\né = new\nadded\nc\nd");
    assert_eq!(restored.unwrap(), b"a\r\n\xE9 = new\nadded\nc\r\nd");
    assert_eq!(restore(&FileName::new("a.py"), b"\xE9\n", "表\n"), None);
}

#[test]
fn pieces_cover_a_large_file_once_and_know_their_places() {
    let text = "é𝄞 a line\n".repeat(40_000) + &"𝄞 and one long line ".repeat(80_000) + "\nend\n";
    for bytes in
        [text.replace('\n', "\r\n").into(), utf16(&format!("\u{FEFF}{text}").replace('\n', "\r\n"), u16::to_le_bytes)]
    {
        let (name, mut owned, mut count) = (FileName::new("big.txt"), String::new(), 0);
        let form = Form::of(&name, &bytes).unwrap();
        let mut visit = |piece: Piece, own: std::ops::Range<usize>| {
            let before = &text[..piece.offset];
            assert!(text[piece.offset..].starts_with(&piece.source.text));
            assert_eq!(piece.line, before.matches('\n').count() + 1);
            assert_eq!(piece.column, before.rsplit('\n').next().unwrap().encode_utf16().count() + 1);
            owned += &piece.source.text[own];
            count += 1;
        };
        form.pieces(&name, &Content::Memory(bytes.into()), &mut visit).unwrap();
        assert!(owned == text && count > 1);
    }
}

fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
    const PARTS: [&[u8]; 10] =
        [b"\0", b"\r", b"\n", b"\xFF\xFE", b"\xFE\xFF", b"\xEF\xBB\xBF", b"#!", b"# coding: ", b"sjis\n", b"\xD8"];
    let part = prop_oneof![any::<u8>().prop_map(|byte| vec![byte]), (0..PARTS.len()).prop_map(|at| PARTS[at].to_vec())];
    prop::collection::vec(part, 0..40).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 500, ..Config::default() })]

    #[test]
    fn any_bytes_decode_to_clean_text(bytes in awkward_bytes()) {
        for name in ["a.py", "a.sh", "a"] {
            let Some(text) = decoded(name, &bytes) else { continue };
            prop_assert!(!text.contains(['\r', '\0']));
            if let Some(restored) = restore(&FileName::new(name), &bytes, &text) {
                prop_assert_eq!(decoded(name, &restored), Some(text));
            }
        }
    }

    #[test]
    fn every_saved_form_gives_the_same_text(text in "([ -~é表𝄞]{0,20}\n){1,5}") {
        for bytes in saved_forms(&text) {
            prop_assert_eq!(decoded("a.rs", &bytes), Some(text.clone()));
        }
    }

    #[test]
    fn an_edit_is_restored_in_the_same_form(head in "([ -~é𝄞]{0,9}\n){0,3}", old in "[a-z]{1,5}", new in "[a-z\n]{1,5}") {
        let (before, after) = (format!("{head}x = {old}\nend\n"), format!("{head}x = {new}\nend\n"));
        for (original, expected) in saved_forms(&before).into_iter().zip(saved_forms(&after)) {
            prop_assert_eq!(restore(&FileName::new("a.rs"), &original, &after), Some(expected));
        }
    }
}
