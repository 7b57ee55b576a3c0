use std::path::Path;

use crate::lower::model::{Expr, Kind};
use crate::lower::python;
use crate::lower::tree::Fragment;
use crate::parse::outline::{self, Item, ItemKind};
use crate::source::{FileName, Language, Source};

/// Each expression with its place. tree-sitter counts the comments after a body as part of it, so those ends are left out.
fn described(code: &[Expr]) -> Vec<String> {
    let mut all = Vec::new();
    let mut describe = |expr: &Expr| {
        let mut children = 0;
        expr.each_child(&mut |_| children += 1);
        let (own, has_body) = match &expr.kind {
            Kind::Function(function) => {
                let params: Vec<_> = function
                    .params
                    .iter()
                    .map(|param| (described(std::slice::from_ref(&param.pattern)), param.annotation.is_some()))
                    .collect();
                (format!("def {} {} {params:?}", function.name, function.span.start), true)
            }
            Kind::Class(class) => (format!("class {}", class.name), true),
            Kind::Try(attempt) => (
                format!("try {:?}", attempt.handlers.iter().map(|h| (h.span.start, &h.binding)).collect::<Vec<_>>()),
                true,
            ),
            Kind::Block(_) | Kind::If(_) | Kind::Loop(_) => (format!("{:?}", std::mem::discriminant(&expr.kind)), true),
            Kind::Other(parts) if parts.is_empty() => (String::new(), true),
            Kind::Call(call) => {
                (format!("call {:?}", call.args.iter().map(|arg| &arg.name).collect::<Vec<_>>()), false)
            }
            Kind::Assign(assign) => (format!("assign {:?} {}", assign.op, assign.annotation.is_some()), false),
            Kind::Attr(_, name) => (format!(".{name}"), false),
            Kind::Binary(op, ..) => (format!("{op:?}"), false),
            Kind::Convert(conversion, _) => (format!("{conversion:?}"), false),
            kind if children == 0 => (format!("{kind:?}"), false),
            kind => (format!("{:?}", std::mem::discriminant(kind)), false),
        };
        all.push(format!("{own} {children} {:?}", (!has_body).then_some(expr.span)));
    };
    code.iter().for_each(|statement| statement.walk(&mut describe));
    all
}

/// How many items the shortcut took, of how many, and where it differs from tree-sitter.
fn compare(text: &str, items: &[Item], counts: &mut (usize, usize), faults: &mut Vec<String>) {
    for item in items {
        if item.kind == ItemKind::Container {
            compare(text, &item.children, counts, faults);
            continue;
        }
        counts.1 += 1;
        let Some(quick) = super::lower(text, item.span, "") else { continue };
        counts.0 += 1;
        let fragment =
            Fragment { before: "", code: &text[item.span.range()], after: "", start: item.span.start, depth: 0 };
        let reference = python::lower(fragment);
        let (ours, theirs) = (described(&quick), described(&reference.body));
        if let Some(at) = (0..ours.len().max(theirs.len()))
            .find(|at| ours.get(*at) != theirs.get(*at) && reference.first_error.is_none())
        {
            faults.push(format!("{:?} is not {:?} in {:.60}", ours.get(at), theirs.get(at), &text[item.span.range()]));
        }
    }
}

fn compare_text(text: String, counts: &mut (usize, usize), faults: &mut Vec<String>) {
    let source = Source { name: FileName::new("a.py"), language: Language::Python, text };
    compare(&source.text, &outline::scan(&source).unwrap_or_default().items, counts, faults);
}

#[test]
fn the_python_of_all_cases_is_read_as_tree_sitter_reads_it() {
    let (mut counts, mut faults) = ((0, 0), Vec::new());
    for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let Ok(table) = std::fs::read_to_string(file.unwrap().path()).unwrap().parse::<toml::Table>() else { continue };
        for (name, text) in
            table["case"].as_array().unwrap().iter().filter_map(|case| case.get("files")?.as_table()).flatten()
        {
            if name.ends_with(".py") {
                compare_text(text.as_str().unwrap().split("@@").step_by(2).collect(), &mut counts, &mut faults);
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(counts.0 > 1000 && counts.0 * 100 > counts.1 * 95, "{counts:?}");
}

#[test]
fn what_it_does_not_know_is_left_to_tree_sitter() {
    let deep = format!("x = {}1{}", "(".repeat(500), ")".repeat(500));
    for code in ["f(a b)", "if a:\npass", "match a:\n  case 1: pass", "print a", "x = f'{a=}'", "a = 1\n  b = 2", &deep]
    {
        assert!(super::lower(code, (0..code.len()).into(), "").is_none(), "{code}");
    }
}

#[test]
fn tree_sitter_is_corrected_where_it_misreads() {
    let (mut counts, mut faults) = ((0, 0), Vec::new());
    compare_text("a = [*b.c(d), *e[1:]]\nf = r'\\\\'\n(g) = h\n".into(), &mut counts, &mut faults);
    assert_eq!((counts, faults), ((3, 3), Vec::new()));
}
