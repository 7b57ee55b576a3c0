use super::*;

#[test]
fn every_scalar_style_keeps_its_value_and_places() {
    for (yaml, expected) in [
        ("a: one word # no", "one word"),
        ("a: one\n  word\n\n  two", "one word\ntwo"),
        ("a: 'it''s a\n  word'", "it's a word"),
        ("a: \"\\x41\\n\\\"\\\n  word\"", "A\n\"word"),
        ("a: | # no\n  one\n\n    word\nb: 1", "one\n\n  word\n"),
        ("a: >-\n  one\n  word\n\n  two\n    deep\n  end\n", "one word\ntwo\n  deep\nend"),
        ("{a: !!str &x word}", "word"),
    ] {
        let documents = lower(yaml);
        let node = documents.roots[0].get("a").unwrap();
        assert_eq!(node.text(), Some(expected), "{yaml}");
        let word = expected.find("word").unwrap();
        assert_eq!(&yaml[scalar(yaml, node.span).places.span(word..word + 4).range()], "word", "{yaml}");
    }
}

#[test]
fn aliases_and_merge_keys_are_resolved() {
    let documents = lower("base: &b {x: 1, y: 2}\nuse:\n  y: 3\n  <<: *b\n---\nlist: [*b, true]\n");
    let merged = documents.roots[0].get("use").unwrap();
    assert_eq!(["x", "y"].map(|key| merged.get(key).unwrap().text()), [Some("1"), Some("3")]);
    assert!(matches!(
        documents.roots[1].get("list").unwrap().items(),
        [Node { data: Data::Null, .. }, Node { data: Data::Bool(true), .. }]
    ));
}

#[test]
fn a_broken_line_hides_no_other() {
    for broken in ["b: x: y", "b: \"x", "b: [x", "\tb: x", "b: *", "b: 'x' é", "b: @x", "}"] {
        let text = format!("top:\n  a: 1\n  {broken}\n  c:\n    - d: x: y\nend: word\n");
        let documents = lower(&text);
        let (root, error) = (&documents.roots[0], documents.first_error.unwrap());
        assert_eq!(text[..error.start].matches('\n').count(), 2, "{broken}");
        assert_eq!(root.get("end").and_then(Node::text), Some("word"), "{broken}");
        let item = &root.get("top").and_then(|top| top.get("c")).unwrap().items()[0];
        assert_eq!(item.get("d").and_then(Node::text), Some("x: y"), "{broken}");
    }
}

#[test]
fn bombs_and_deep_nesting_meet_a_limit() {
    let levels = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let bomb = format!("a0: &a0 x\n{}", levels.collect::<String>());
    let blocks: String = (0..600).map(|n| format!("{}a:\n", " ".repeat(n))).collect();
    for text in [bomb, blocks, "- ".repeat(100_000), "[".repeat(100_000) + &"]".repeat(100_000)] {
        assert!(lower(&text).limit.is_some(), "{}", &text[..20]);
    }
}
