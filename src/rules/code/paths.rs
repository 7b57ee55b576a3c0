//! `weak-path-check`, guessable temporary files, and the note on walks whose files are opened unchecked.

use super::syntax::{called, enclosing, has, leaves};
use super::vocabulary::words;
use crate::finding::{Finding, Level};
use crate::flow::events::{Access, Event, Flaw, What};
use crate::flow::value::{Marks, Opaque, Value};
use crate::lower::model::{Expr, Kind};
use crate::source::Language;

pub fn check(event: &Event) -> Option<Finding> {
    match &event.what {
        What::Boundary(test) => weak_check(event, test.flaw?, test.path.is_tainted()),
        What::File { access: Access::Create, path, .. } if event.site.is_none() => guessable_name(event, path),
        What::File { access: Access::Read, path, .. } if event.site.is_none() => unchecked_walk(event, path),
        _ => None,
    }
}

fn weak_check(event: &Event, flaw: Flaw, is_outside_data: bool) -> Option<Finding> {
    let message = match flaw {
        Flaw::Prefix => {
            "This compares characters, so a sibling such as `/srv/data-old` passes for being inside `/srv/data`."
        }
        Flaw::Unresolved => "This path is checked before `..` and links are resolved, so `root/../secret` passes.",
    };
    let help = match event.source().language {
        Language::Python => "Resolve first, and compare components: `path.resolve().is_relative_to(root.resolve())`.",
        Language::Rust => "Canonicalise both paths, fail if that fails, and compare them with `Path::starts_with`.",
        _ => "Resolve with `realpath` first, and put a slash after the root: `[[ $real == \"$root\"/* ]]`.",
    };
    let finding =
        Finding::new("weak-path-check", Level::Warning, event.place(), message).label("this is the check").help(help);
    // `path.startswith(root) and path[len(root)] == os.sep` is sound.
    let checks_separator = flaw == Flaw::Prefix && event.source().lines_around(event.span).contains("os.sep");
    (is_guard(event, is_outside_data) && !checks_separator).then_some(finding)
}

/// Whether the test refuses a path, rather than sorting or shortening one.
fn is_guard(event: &Event, is_outside_data: bool) -> bool {
    const GUARD_WORDS: [&str; 12] = [
        "inside",
        "within",
        "safe",
        "under",
        "allowed",
        "contains",
        "contained",
        "valid",
        "confined",
        "escapes",
        "outside",
        "secure",
    ];
    let name = event.function.as_ref().map_or("", |function| &function.name);
    let mut is_guard = words(name).any(|word| GUARD_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)));
    is_guard |= !matches!(event.source().language, Language::Python | Language::Rust);
    for expr in enclosing(event, event.span) {
        let refuses = |branch| {
            let is_refusal = |part: &Expr| match &part.kind {
                Kind::Return(value) => {
                    matches!(value.kind, Kind::None | Kind::Bool(false))
                        || has(value, |e| matches!(e.kind, Kind::Int(400..500)) || called(e) == Some("Err"))
                }
                Kind::Raise(_) => true,
                _ => called(part).is_some() && leaves(part),
            };
            has(branch, is_refusal)
        };
        is_guard |= match &expr.kind {
            Kind::If(parts) if parts[0].span.contains(event.span) => is_outside_data || parts[1..].iter().any(refuses),
            Kind::Try(attempt)
                if attempt.body.span.contains(event.span)
                    && event.source().slice(event.span).contains(".relative_to(") =>
            {
                attempt.handlers.iter().any(|handler| refuses(&handler.body))
            }
            _ => false,
        };
    }
    is_guard
}

fn guessable_name(event: &Event, path: &Value) -> Option<Finding> {
    // A container that is being built, and a CI job, have no other users.
    let help = match event.source().language {
        Language::Python => "Use `tempfile.NamedTemporaryFile`, or a name inside a `tempfile.TemporaryDirectory`.",
        Language::Rust => "Use `tempfile::NamedTempFile`, or a name inside a `tempfile::tempdir()`.",
        Language::Bash => "Make the file with `file=$(mktemp)`.",
        _ => return None,
    };
    let is_random = |part: &Opaque| {
        part.is(Marks::RANDOM)
            || part
                .lineage()
                .any(|step| ["uuid", "token", "v4", "mk", "urandom"].iter().any(|word| step.op().contains(word)))
    };
    let is_guessable =
        path.options().iter().all(|option| option.is_in_shared_folder() && option.find(is_random).is_none());
    let message = "Other users can guess this name in the shared temporary folder, and plant a link there first.";
    (is_guessable && !path.options().is_empty())
        .then(|| Finding::new("insecure-temp-file", Level::Warning, event.place(), message).help(help))
}

fn unchecked_walk(event: &Event, path: &Value) -> Option<Finding> {
    let walk =
        path.find(|part| part.is(Marks::WALKED))?.place.clone().filter(|place| place.file == event.source().name)?;
    let is_checked = ["islink", "is_symlink", "realpath", "resolve(", "O_NOFOLLOW", "lstat"]
        .iter()
        .any(|check| event.context_text().contains(check));
    let message = "This walk lists links to files too, and they are opened with no check of where they lead.";
    (!is_checked && event.source().slice(walk.span).contains("walk")).then(|| {
        Finding::new("walk-follows-symlinks", Level::Note, walk, message)
            .related(event.place(), "an entry is opened here")
            .help("Skip an entry if `os.path.islink(path)`, or resolve it and skip it if it lies outside the root.")
    })
}
