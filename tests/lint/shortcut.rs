//! Parsing on demand gives the findings of `--exhaustive`, on seeded files built to mislead the outline scanner.

use std::collections::BTreeSet;

use crate::common::{Project, Random};

const FILES: usize = 150;

/// Statements, each valid wherever a statement is.
const PYTHON: &[&str] = &[
    "os.system('ls ' + x)",
    "run(\n    f'du {x}',\nshell=True)",
    "y = 'ls ' + \\\nx; eval(y)",
    "os.system(y)",
    "y = 'constant'",
    "s = '''\ndef hidden(x):\n    os.system(x)\n'''",
    "s = \"\"\"quote \\\"\"\" (\nclass A:\n\"\"\"",
    "s = r'\\'' + '#' + \"'\"; eval(x)",
    "s = 'joined \\\ndef f(): '",
    "s = f\"{x!r:>{y}} {{ {eval(x)} {'('}\"",
    "s = f\"{x[\"(\"]} {\n1}\"",
    "# os.system(x) ''' (",
    "t = [\n1,  # ]\n(2,\n)]",
    "g = lambda x: os.system(x)",
    "if x: os.popen(x)",
    "é = '→'; exec(x)",
    "import subprocess as sp; sp.getoutput(x)",
    "open(request.args['name'])",
];
const PYTHON_BLOCKS: &[&str] = &[
    "def f#(x, y=')'):",
    "async def f#(\n    x,\n) -> 'None':",
    "@decorate(\n'def'\n)\n\0def f#(x):",
    "class C#:",
    "if x:",
    "with x as y:  # def",
    "for y in x:",
];

const RUST: &[&str] = &[
    "Command::new(\"sh\").arg(\"-c\").arg(x).status();",
    "let mut c = Command::new(\"bash\");\nc.args([\"-c\", x]);",
    "println!(\"{:?}\", Command::new(\"sh\").args([\"-c\", x]));",
    "let s = \"} fn hidden() { \\\" \";",
    "let s = r##\"\"# }\nfn hidden() {\"##;",
    "let s = (b'}', '{', '\"', '\\'', br\"\\\", c\"}\");",
    "let s: &'static str = 'a: loop { break 'a \"'\" };",
    "/* } /* \" */ Command::new(\"sh\").arg(\"-c\").arg(x); */",
    "// } \" Command::new(\"sh\")",
    "let é = '→'; let r#fn = 1;",
    "macro_rules! m { ($a:tt) => { $a }; }",
];
const RUST_BLOCKS: &[&str] = &["if x == \"{\" {", "let f = |x: &str| {", "fn inner#<'a>(x: &'a str) {", "unsafe {"];
const RUST_ITEMS: &[[&str; 2]] = &[
    ["pub fn f#(x: &str) {", "}"],
    ["#[doc = \"}\"]\npub(crate) async fn f#<T>(x: &str, a: [u8; 2]) -> A<{ 1 }> where T: Fn() {", "}"],
    ["impl<'a> T# for S<'a> { const C: char = '}'; fn f(&self, x: &str) {", "} }"],
    ["pub mod m# { use super::*; pub fn f(x: &str) {", "} }"],
    ["pub static S#: fn(&str) = |x| {", "};"],
];

fn below(random: &mut Random, end: usize) -> usize {
    random.text("0123456789", 6).parse::<usize>().unwrap() % end
}

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[below(random, choices.len())]
}

/// A `#` after a letter or a digit becomes a number, so that names differ.
fn numbered(random: &mut Random, header: &str) -> String {
    let mark = header.match_indices('#').find(|(at, _)| header[..*at].ends_with(char::is_alphanumeric));
    mark.map_or(header.into(), |(at, _)| format!("{}{}{}", &header[..at], below(random, 1000), &header[at + 1..]))
}

/// A NUL in a header stands for its indentation.
fn python_block(random: &mut Random, unit: &str, depth: usize) -> String {
    let indent = unit.repeat(depth);
    let statement = |_| {
        if below(random, 4) < depth + 1 {
            return format!("{indent}{}\n", pick(random, PYTHON));
        }
        let header = pick(random, PYTHON_BLOCKS);
        let header = numbered(random, header).replace('\0', &indent);
        format!("{indent}{header}\n{}{indent}{unit}pass\n", python_block(random, unit, depth + 1))
    };
    (0..3).map(statement).collect()
}

fn python(random: &mut Random) -> String {
    let unit = pick(random, &["    ", "\t", " "]);
    format!("import os\nfrom subprocess import run\nfrom flask import request\n{}", python_block(random, unit, 0))
}

fn rust_block(random: &mut Random, depth: usize) -> String {
    let statement = |_| {
        if below(random, 4) < depth + 2 {
            return format!("{}\n", pick(random, RUST));
        }
        let header = pick(random, RUST_BLOCKS);
        format!("{} {} }};\n", numbered(random, header), rust_block(random, depth + 1))
    };
    (0..3).map(statement).collect()
}

fn rust(random: &mut Random) -> String {
    let item = |_| {
        let [start, end] = pick(random, RUST_ITEMS);
        format!("{}\n{}{end}{}", numbered(random, start), rust_block(random, 0), pick(random, &["\n", " "]))
    };
    format!("use std::process::Command;\n{}", (0..3).map(item).collect::<String>())
}

fn project(change: impl Fn(&mut Random, String) -> String) -> Project {
    let (project, random) = (Project::new(&[]), &mut Random(1));
    for number in 0..FILES {
        for (extension, text) in [("py", python(random)), ("rs", rust(random))] {
            project.write(format!("file{number}.{extension}"), change(random, text));
        }
    }
    project
}

fn findings(project: &Project, args: &[&str]) -> BTreeSet<String> {
    let run = project.lint(&[&["--notes"], args].concat());
    assert!(run.code == 1 && !run.stderr.contains("internal error"), "{}", run.stderr);
    run.levels().into_iter().collect()
}

#[test]
fn the_findings_are_those_of_a_full_parse() {
    let project = project(|_, text| text);
    let (quick, full) = (findings(&project, &[]), findings(&project, &["--exhaustive"]));
    assert!(full.len() > 2 * FILES && !full.iter().any(|finding| finding.contains("unscanned-file")));
    if let Some(finding) = quick.symmetric_difference(&full).find(|finding| !finding.contains("parse-error")) {
        let mode = if quick.contains(finding) { "the default" } else { "--exhaustive" };
        panic!("only with {mode}: {finding}\n{}", project.read(finding.split(':').next().unwrap()));
    }
}

#[test]
fn broken_files_cause_no_panic() {
    let project = project(|random, mut text| {
        for _ in 0..3 {
            let start = text.floor_char_boundary(below(random, text.len()));
            let end = text.floor_char_boundary(start + below(random, 12));
            text.replace_range(start..end, pick(random, &["", "\"", "'''", "(", "}", "\\", "\n  ", "/*", "é", "r#\""]));
        }
        text.truncate(text.floor_char_boundary(text.len() - below(random, 40)));
        text
    });
    assert!(findings(&project, &[]).len() > FILES);
}
