//! The project's files as a commit or the index holds them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::content::{Content, not_regular};
use super::git::{Git, Objects};
use super::links::{self, Resolved};
use super::{Globs, Listing, Root, Skip};
use crate::error::{Error, Result};
use crate::source::FileName;

pub struct Snapshot {
    git: Git,
    entries: BTreeMap<PathBuf, Entry>,
    /// One for each thread that has read at the same time.
    idle_readers: Mutex<Vec<Objects>>,
}

#[derive(PartialEq, Eq)]
enum Entry {
    File(String),
    Link(String),
    Submodule(String),
}

impl Snapshot {
    pub fn of_commit(git: &Git, commit: &str) -> Result<Self> {
        Self::parse(git, &git.read(&["ls-tree", "-r", "-z", commit])?, |fields| match fields {
            [mode, _, id] => Ok((mode, id)),
            _ => Err(Error::new("git's listing of the commit cannot be read")),
        })
    }

    pub fn of_index(git: &Git) -> Result<Self> {
        Self::parse(git, &git.read(&["ls-files", "--stage", "-z"])?, |fields| match fields {
            [mode, id, "0"] => Ok((mode, id)),
            _ => Err(Error::new("the index holds a merge conflict").help("resolve it and stage the result")),
        })
    }

    fn parse(
        git: &Git,
        listing: &[u8],
        mode_and_id: for<'a> fn(&[&'a str]) -> Result<(&'a str, &'a str)>,
    ) -> Result<Self> {
        let mut entries = BTreeMap::new();
        for record in listing.split(|byte| *byte == 0) {
            let Some(tab) = memchr::memchr(b'\t', record) else { continue };
            let fields = String::from_utf8_lossy(&record[..tab]);
            let entry = match mode_and_id(&fields.split(' ').collect::<Vec<_>>())? {
                ("120000", id) => Entry::Link(id.into()),
                ("160000", id) => Entry::Submodule(id.into()),
                (_, id) => Entry::File(id.into()),
            };
            entries.insert(OsStr::from_bytes(&record[tab + 1..]).into(), entry);
        }
        Ok(Self { git: git.clone(), entries, idle_readers: Mutex::default() })
    }

    fn object(&self, id: &str) -> io::Result<Content> {
        let idle = || self.idle_readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.map_or_else(|| self.git.objects(), Ok)?;
        let content = reader.read(id)?;
        idle().push(reader);
        Ok(content)
    }

    pub fn open(&self, path: &Path) -> io::Result<Content> {
        match self.entries.get(path) {
            Some(Entry::File(id)) => self.object(id),
            Some(_) => Err(not_regular()),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    pub fn resolve(&self, root: &Root, path: &Path) -> Resolved {
        links::resolve(root, path, &|link| {
            let Entry::Link(id) = self.entries.get(link)? else { return None };
            // A link that cannot be read may lead anywhere.
            let target = self.object(id).and_then(|content| content.bytes(4096)).unwrap_or_else(|_| b"/".into());
            Some(OsString::from_vec(target).into())
        })
    }

    /// The submodules that are at the same commit in both.
    pub fn submodules_as_in(&self, other: &Self) -> Vec<PathBuf> {
        let same = self.entries.iter().filter(|(path, entry)| other.entries.get(*path) == Some(entry));
        same.filter(|(_, entry)| matches!(entry, Entry::Submodule(_))).map(|(path, _)| path.clone()).collect()
    }

    pub fn has_submodules(&self) -> bool {
        self.entries.values().any(|entry| matches!(entry, Entry::Submodule(_)))
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    /// The files below `targets`, without those that `unless_as_in` holds unchanged.
    pub(super) fn list(
        &self,
        root: &Root,
        targets: &[PathBuf],
        exclude: &Globs,
        unless_as_in: Option<&Self>,
    ) -> Listing {
        let mut listing = Listing::default();
        for (path, entry) in &self.entries {
            let unchanged = unless_as_in.is_some_and(|other| other.entries.get(path) == Some(entry));
            if unchanged || !root.holds(path) || !targets.iter().any(|target| path.starts_with(target)) {
                continue;
            }
            let name = FileName::new(path);
            match entry {
                _ if exclude.covers(path) => listing.skipped.push((name, Skip::Excluded)),
                Entry::File(_) => listing.files.push((name, 0)),
                Entry::Link(_) if self.resolve(root, path) == Resolved::Outside => {
                    listing.findings.push(links::escape(&name));
                }
                Entry::Link(_) => listing.skipped.push((name, Skip::Link)),
                Entry::Submodule(_) => listing.skipped.push((name, Skip::Submodule)),
            }
        }
        listing
    }
}
