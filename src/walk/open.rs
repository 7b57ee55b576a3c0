//! The system calls that keep every open below a folder and off every link.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

pub const FOLDER: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY);
/// A FIFO or terminal that is swapped in after the listing must not block the scan.
pub const FILE: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY);

/// Opens `path`, which has only normal components, below `folder`. A link anywhere on the way is an error.
pub fn beneath(folder: BorrowedFd<'_>, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut rest = if path.as_os_str().is_empty() { b"." } else { path.as_os_str().as_bytes() };
    let mut reached: Option<OwnedFd> = None;
    loop {
        let from = reached.as_ref().map_or(folder, AsFd::as_fd);
        let cut = (rest.len() > LONGEST_PATH).then(|| memchr::memrchr(b'/', &rest[..LONGEST_PATH])).flatten();
        let Some(cut) = cut else { return Ok(at_once(from, rest, flags)?) };
        reached = Some(at_once(from, &rest[..cut], FOLDER | OFlags::NOFOLLOW | OFlags::CLOEXEC)?);
        rest = &rest[cut + 1..];
    }
}

/// Just under what the kernel takes in one call.
const LONGEST_PATH: usize = 4000;

fn at_once(folder: BorrowedFd<'_>, path: &[u8], flags: OFlags) -> rustix::io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::ResolveFlags;
        match rustix::fs::openat2(folder, path, flags, Mode::empty(), ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS)
        {
            // Old kernels and some sandboxes lack the call.
            Err(Errno::NOSYS | Errno::PERM | Errno::AGAIN) => {}
            result => return result,
        }
    }
    step_by_step(folder, path, flags)
}

fn step_by_step(folder: BorrowedFd<'_>, path: &[u8], flags: OFlags) -> rustix::io::Result<OwnedFd> {
    let mut parts = path.split(|byte| *byte == b'/').peekable();
    let mut reached: Option<OwnedFd> = None;
    while let Some(part) = parts.next() {
        if part == b".." {
            return Err(Errno::XDEV);
        }
        let flags = if parts.peek().is_some() { FOLDER | OFlags::NOFOLLOW | OFlags::CLOEXEC } else { flags };
        reached = Some(rustix::fs::openat(reached.as_ref().map_or(folder, AsFd::as_fd), part, flags, Mode::empty())?);
    }
    reached.ok_or(Errno::NOENT)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File {
        size: u64,
    },
    Folder,
    Link,
    /// A FIFO, socket or device.
    Special,
}

/// What `name` in `folder` is, without opening or following it.
pub fn kind(folder: BorrowedFd<'_>, name: &OsStr) -> io::Result<Kind> {
    let stat = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
    Ok(match FileType::from_raw_mode(stat.st_mode) {
        FileType::RegularFile => Kind::File { size: stat.st_size.try_into().unwrap_or_default() },
        FileType::Directory => Kind::Folder,
        FileType::Symlink => Kind::Link,
        _ => Kind::Special,
    })
}

/// An I/O error as the end of a sentence: "permission denied".
pub fn describe(error: &io::Error) -> String {
    if Errno::from_io_error(error) == Some(Errno::LOOP) {
        return "a link is in the way".into();
    }
    let text = error.to_string();
    let text = text.split(" (os error").next().unwrap_or_default();
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_lowercase()).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_way_of_opening_follows_a_link() {
        let temp = tempfile::tempdir().unwrap();
        std::fs::create_dir(temp.path().join("real")).unwrap();
        std::fs::write(temp.path().join("real/file"), "x").unwrap();
        std::os::unix::fs::symlink("real", temp.path().join("linked")).unwrap();
        std::os::unix::fs::symlink("file", temp.path().join("real/link")).unwrap();
        let root = std::fs::File::open(temp.path()).unwrap();
        for (path, opens) in [("real/file", true), ("linked/file", false), ("real/link", false), ("..", false)] {
            assert_eq!(beneath(root.as_fd(), Path::new(path), FILE).is_ok(), opens, "{path}");
            assert_eq!(step_by_step(root.as_fd(), path.as_bytes(), FILE | OFlags::NOFOLLOW).is_ok(), opens, "{path}");
        }
    }
}
