//! The shell's own commands that need no entry.

use crate::lower::commands::Launch;

/// They start nothing, whatever their arguments. `alias`, `hash`, `enable` and `fc` do, or change what a name starts.
const INERT: &str = ": true false test cd pushd popd dirs pwd echo printf read exit return break continue shift set \
                     unset shopt export readonly local declare typeset let getopts umask ulimit wait jobs disown kill \
                     type times caller";
/// They start something only if they are given it.
const LAUNCHING: [&str; 4] = ["command", "builtin", "exec", "trap"];

/// Why the launch needs no entry, if it does not. `is_last` says that it starts no further program.
pub fn exemption(launch: &Launch, words: &[&str], is_last: bool) -> Option<&'static str> {
    let (name, arguments) = (words[launch.words.start], &words[launch.words.start + 1..launch.words.end]);
    let has_option = |letter| arguments.iter().any(|word| word.starts_with('-') && word.contains(letter));
    let is_inert = match name {
        "time" if launch.words.start == 0 => return Some("a keyword of the shell"),
        "mapfile" | "readarray" => !has_option('C'),
        "jobs" => !has_option('x'),
        _ if LAUNCHING.contains(&name) => is_last && launch.runs.is_none(),
        _ => INERT.split(' ').any(|inert| inert == name),
    };
    is_inert.then_some("a shell builtin that starts nothing")
}
