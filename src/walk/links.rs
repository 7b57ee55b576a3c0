//! Decides where a link leads without touching anything outside the root.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Root;
use crate::finding::{Finding, Level};
use crate::source::FileName;

/// As many as the kernel follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    /// A path below the root with no link in it. It need not exist.
    Inside(PathBuf),
    Outside,
    Loop,
}

/// `read_link` gives the target of a path below the root, if that is a link.
pub fn resolve(root: &Root, path: &Path, read_link: &dyn Fn(&Path) -> Option<PathBuf>) -> Resolved {
    let parts = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<_>>();
    let inside =
        |reached: &Path| reached.strip_prefix(root.path()).ok().filter(|name| root.holds(name)).map(Path::to_owned);
    let mut reached = root.path().to_owned();
    let mut ahead = parts(path);
    let mut links = 0;
    while let Some(part) = ahead.pop() {
        if part == ".." {
            reached.pop();
        } else if part != "." {
            reached.push(part);
            let Some(name) = inside(&reached) else {
                // The folders above a boundary are known to be real, so a path may pass through them and come back.
                if root.is_on_the_way_in(&reached) {
                    continue;
                }
                return Resolved::Outside;
            };
            if let Some(target) = read_link(&name) {
                links += 1;
                if links > MAX_LINKS {
                    return Resolved::Loop;
                }
                reached.pop();
                ahead.extend(parts(&target));
            }
        }
    }
    inside(&reached).map_or(Resolved::Outside, Resolved::Inside)
}

pub fn escape(link: &FileName) -> Finding {
    let message = "This link leads out of the project, so a tool that follows it reads or writes files elsewhere.";
    Finding::on_file("symlink-escape", Level::Error, link, message)
        .help("Remove the link, or copy its target into the project. The target was not opened.")
}
