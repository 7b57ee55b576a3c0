//! `unlocked-update`: a state file that is read, changed and written back with no lock.

use super::vocabulary::{mentions, words};
use crate::finding::{Finding, Level};
use crate::flow::events::{Access, Event, What};
use crate::flow::tables::Tables;
use crate::flow::value::{Marks, Value};
use crate::source::Language;

/// `code` is the function or script that the events come from.
pub fn check(event: &Event, events: &[Event], code: &str, tables: &Tables) -> Option<Finding> {
    let What::File { access, path, data } = &event.what else { return None };
    let is_update =
        |data: &Value| data.find(|part| part.is(Marks::CHANGED) && part.file == Some(path.identity())).is_some();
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
    if !writes_back || !mentions(tables, "state", code) {
        return None;
    }
    let is_lock = |word: &str| {
        ["lock", "flock", "lockf", "locked", "filelock", "lockfile", "portalocker", "mutex"]
            .iter()
            .any(|lock| word.eq_ignore_ascii_case(lock))
    };
    let code_lines = code.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
    if events.iter().any(|other| matches!(other.what, What::File { access: Access::Lock, .. }))
        || code_lines.flat_map(words).any(is_lock)
    {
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
    let place = |event: &Event| event.site.clone().unwrap_or_else(|| event.place());
    let finding = Finding::new("unlocked-update", Level::Warning, place(event), message)
        .label("it is written back here")
        .help(help);
    let is_read = |other: &&Event| matches!(&other.what, What::File { access: Access::Read, path: read, .. } if read.identity() == path.identity());
    Some(
        events
            .iter()
            .find(is_read)
            .into_iter()
            .fold(finding, |finding, read| finding.related(place(read), "it is read here")),
    )
}
