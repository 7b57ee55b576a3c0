use proptest::prelude::*;

use super::*;
use crate::lower::mapped::Mapped;
use crate::lower::model::hole_mark;

fn lowered(text: &str) -> Lowered {
    lower(&Script::new(Mapped::copy_of(text, 0..text.len())))
}

/// The model as an S-expression.
fn shape(expr: &Expr) -> String {
    let head = match &expr.kind {
        Kind::Str(text) => return format!("{text:?}").replace('"', "'"),
        Kind::Name(name) => return format!("${name}"),
        Kind::Glob(glob) => return glob.to_string(),
        Kind::Binary(op, ..) => format!("{op:?}"),
        Kind::Convert(conversion, _) => format!("{conversion:?}"),
        Kind::Command(_) => "run".to_owned(),
        Kind::Int(_) | Kind::Hole(..) => return format!("{:?}", expr.kind),
        other => format!("{other:?}").split('(').next().unwrap().to_owned(),
    };
    let mut parts = vec![head];
    expr.each_child(&mut |child| parts.push(shape(child)));
    format!("({})", parts.join(" "))
}

fn shapes(text: &str) -> String {
    lowered(text).body.iter().map(shape).collect::<Vec<_>>().join(" ")
}

#[test]
fn valid_scripts_have_their_shape() {
    for (text, expected) in [
        ("a\n\\curl c\"ur\"l $'\\x41\\n' # no", r"(run 'a') (run 'curl' 'curl' 'A\n')"),
        ("A=1 a >f b 2>&1", "(run (Assign $A '1') 'a' 'b' 'f' '1')"),
        ("! a | b | c &&\n d || e", "(Or (And (Not (Pipeline (run 'a') (run 'b') (run 'c'))) (run 'd')) (run 'e'))"),
        ("a && { b; } >f", "(And (run 'a') (run 'f' (Block (run 'b'))))"),
        ("local x=(a \"$b\") y", "(Block (run 'local' 'y') (Assign $y '') (Assign $x (List 'a' $b)))"),
        ("m=([a]=1) n[$i]+=2", "(Block (Assign $m (Map 'a' '1')) (Assign (Index $n $i) '2'))"),
        ("a ${x:-d} \"${y[@]}\" ${#z} ${q@Q}", "(run 'a' (Or $x 'd') (Spread $y) (Number $z) (ShellQuoted $q))"),
        (
            "a $((n + 1)) $((b) | c)",
            "(run 'a' (Number (Other $n Int(1))) (Capture (Pipeline (Block (run 'b')) (run 'c'))))",
        ),
        ("a `b \\`c\\`` <(d)", "(run 'a' (Capture (run 'b' (Capture (run 'c')))) (Stream (run 'd')))"),
        (
            "a <<A | b <<-'B'\n`c`\nA\n\t$d\n\tB\ne",
            r"(Pipeline (run 'a' (Format (Capture (run 'c')) '\n')) (run 'b' '$d\n')) (run 'e')",
        ),
        (
            "if a; then b; elif c; then d; else e; fi",
            "(If (run 'a') (Block (run 'b')) (If (run 'c') (Block (run 'd')) (Block (run 'e'))))",
        ),
        ("for i in a $b\ndo c; done", "(Loop $i (List 'a' $b) (Block (run 'c')))"),
        ("until a; do break; done <f", "(run 'f' (Loop (Not (run 'a')) (Block (Break))))"),
        (
            "x=$(case $a in (b|c*) d;& *) esac)",
            "(Assign $x (Capture (Match $a (Or 'b' (Format 'c' *)) (Block (run 'd')) * (Block))))",
        ),
        ("f-g() { return 1; }; function h\n( : )", "(Function (Block (Return Int(1)))) (Function (Block (run ':')))"),
        ("[[ $a == \"$b\"* && ! -f c ]]", "(And (Matches $a (Format $b *)) (Not (run 'test' '-f' 'c')))"),
        ("[[ $a =~ ^(b| )\".\"$ ]]; [ a = b ]", r"(Regex $a '^(b| )\\.$') (run 'test' 'a' '=' 'b')"),
        ("a ¤ '¤' \"¤\"", "(run 'a' Hole(0, Bare) Hole(0, Single) Hole(0, Double))"),
    ] {
        let text = text.replace('¤', &hole_mark(0).to_string());
        assert_eq!(shapes(&text), expected, "{text}");
        assert_eq!(lowered(&text).first_error, None, "{text}");
    }
}

#[test]
fn an_error_hides_nothing_after_it() {
    for broken in
        ["if a; then", "fi", "a )", "a \"b", "a 'b", "a ${b", "a $(b", "a `b", "case a in", "a && ;", "f() {", "[[ a"]
    {
        let text = format!("{broken}\nother\neval \"$x\" 'y'\n");
        assert!(lowered(&text).first_error.is_some(), "{broken}");
        assert!(shapes(&text).contains("(run 'eval' $x 'y')"), "{broken}: {}", shapes(&text));
    }
}

#[test]
fn depth_is_limited() {
    for opener in
        ["(", "( ", "$(", "\"$(", "${a:-", "{ ", "$((", "a=(b=", "${a[", "a && ", "if a; then ", "<(", "a <<A\n$("]
    {
        assert_eq!(lowered(&(opener.repeat(20_000) + "a")).limit, Some(Limit::Nesting), "{opener}");
    }
    assert_eq!(lowered(&format!("[[ {}", "! ( ".repeat(20_000))).limit, Some(Limit::Nesting));
    assert_eq!(lowered(&"a ".repeat(MAX_WORDS + 1)).limit, Some(Limit::Effort));
    assert_eq!(lowered(&format!("a={}", "$b.".repeat(100_000))).limit, None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_spans_that_lie_on_it(pieces in prop::collection::vec(prop::sample::select(&[
        "a", "é", " ", " ", "\n", "\t", "\\", "'", "\"", "`", "$", "$(", "${", "$((", "$'", "(", ")", "{ ", "}", "[", "]", "[[ ", " ]]",
        "<<", "<<-", "<", ">", "&", "|", ";", ";;", "=", "=~", "*", "#", "!", "if ", "then ", "fi", "for ", " in ", "do ", "done",
        "case ", "esac", "function ", "local ", "time ", "\u{f0000}",
    ][..]), 0..24)) {
        let text = pieces.concat();
        let lowered = lowered(&text);
        let mut spans = Vec::from_iter(lowered.first_error);
        lowered.body.iter().for_each(|expr| expr.walk(&mut |part| spans.push(part.span)));
        prop_assert!(spans.iter().all(|span| text.get(span.range()).is_some()), "{text:?}");
    }
}
