//! `unlocked-update`: a state file that is read, changed and written back with no lock.

use super::vocabulary::{mentions, words};
use crate::finding::{Finding, Level};
use crate::flow::events::{Access, Event, What};
use crate::flow::safety::Safe;
use crate::flow::tables::Tables;
use crate::flow::value::{Marks, Value};
use crate::source::{Language, Source, Span};

/// `code` is the function or script that the events come from.
pub fn check(event: &Event, events: &[Event], source: &Source, code: Span, tables: &Tables) -> Option<Finding> {
    let What::File { access, path, data } = &event.what else { return None };
    let is_update = |data: &Value| {
        data.find(|part| {
            part.is(Marks::CHANGED)
                && (part.is(Marks::PARSED) || part.safe == Safe::ALL)
                && part.file == Some(path.identity())
        })
        .is_some()
    };
    let writes_back = match access {
        Access::Write => is_update(data),
        Access::Rename => events.iter().any(|other| match &other.what {
            What::File { access: Access::Write, path: draft, data: written } => {
                draft.identity() == data.identity() && is_update(written)
            }
            _ => false,
        }),
        _ => false,
    };
    if !writes_back || !mentions(tables, "state", source.slice(code)) {
        return None;
    }
    let place = |event: &Event| event.site.clone().unwrap_or_else(|| event.place());
    let is_read = |other: &&Event| matches!(&other.what, What::File { access: Access::Read, path: read, .. } if read.identity() == path.identity());
    let read = events.iter().find(is_read).map(place);
    let is_taken =
        |other: &Event| matches!(other.what, What::File { access: Access::Lock, .. }) && other.site.is_some();
    let write = place(event).span.start;
    // A script's functions run in any order, so there a lock counts wherever it stands.
    let before = read.as_ref().filter(|_| source.language != Language::Bash).map_or(code.end, |read| read.span.end);
    if events.iter().any(is_taken) || is_locked(source, Span::new(code.start, before), write) {
        return None;
    }
    let help = match event.source().language {
        Language::Python => {
            "Hold a lock from the read to the write: `with FileLock(f\"{path}.lock\"):`, or `fcntl.flock`."
        }
        Language::Rust => {
            "Hold a lock from the read to the write: `File::create(lock_path)?.lock()?`, with the file kept in a variable."
        }
        Language::Bash => "Hold a lock from the read to the write: `exec 9> \"$file.lock\"; flock 9`.",
        _ => return None,
    };
    let message =
        "This file is read, changed and written back with no lock, so of two runs at once one loses its update.";
    let finding = Finding::new("unlocked-update", Level::Warning, place(event), message)
        .label("it is written back here")
        .help(help);
    Some(read.into_iter().fold(finding, |finding, read| finding.related(read, "it is read here")))
}

/// Whether a line in `before` takes a lock that is still held at `write`.
fn is_locked(source: &Source, before: Span, write: usize) -> bool {
    const LOCKS: [&str; 10] = [
        "lock",
        "flock",
        "lockf",
        "locked",
        "filelock",
        "lockfile",
        "portalocker",
        "mutex",
        "exclusive",
        "exclusively",
    ];
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut offset = before.start;
    source.slice(before).split_inclusive('\n').any(|line| {
        offset += line.len();
        let mut later = source.slice(Span::new(offset, write + 1)).lines().filter(|later| !later.trim().is_empty());
        let is_released = line.trim_start().starts_with("with ") && later.any(|later| indent(later) <= indent(line));
        let is_lock = |word: &str| LOCKS.iter().any(|lock| word.eq_ignore_ascii_case(lock));
        !line.trim_start().starts_with(['#', '/']) && words(line).any(is_lock) && !is_released
    })
}
