//! Path patterns as settings and flags give them, in the syntax of `.gitignore`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Globs(Option<Gitignore>);

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut patterns = patterns.into_iter().peekable();
        if patterns.peek().is_none() {
            return Ok(Self(None));
        }
        let mut builder = GitignoreBuilder::new(".");
        patterns.try_for_each(|pattern| add(&mut builder, pattern.as_ref()))?;
        let globs = builder.build().map_err(|_| Error::new("the path patterns are too large to compile"))?;
        Ok(Self(Some(globs)))
    }

    /// Checks the syntax of one pattern without compiling it.
    pub fn check(pattern: &str) -> Result<()> {
        add(&mut GitignoreBuilder::new("."), pattern)
    }

    /// A pattern that was written for `folder`, as one for the root.
    pub fn rebase(pattern: &str, folder: &Path) -> String {
        if folder.as_os_str().is_empty() {
            return pattern.into();
        }
        let (sign, pattern) = pattern.strip_prefix('!').map_or(("", pattern), |rest| ("!", rest));
        let pattern = without_dot(pattern);
        let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
        format!("{sign}/{}/{depth}{}", globset::escape(&folder.to_string_lossy()), pattern.trim_start_matches('/'))
    }

    /// Whether a pattern matches the file or a folder above it.
    pub fn covers(&self, file: &Path) -> bool {
        self.0.as_ref().is_some_and(|globs| globs.matched_path_or_any_parents(file, false).is_ignore())
    }

    pub fn covers_folder(&self, folder: &Path) -> bool {
        let is_root = folder.as_os_str().is_empty();
        !is_root && self.0.as_ref().is_some_and(|globs| globs.matched_path_or_any_parents(folder, true).is_ignore())
    }
}

/// People write `./src`, which git would never match.
fn without_dot(pattern: &str) -> &str {
    match pattern.strip_prefix('.') {
        Some("" | "/") => "*",
        Some(anchored) if anchored.starts_with('/') => anchored,
        _ => pattern,
    }
}

fn add(builder: &mut GitignoreBuilder, pattern: &str) -> Result<()> {
    builder.allow_unclosed_class(false).add_line(None, without_dot(pattern)).map(drop).map_err(|_| {
        Error::new(format!("`{pattern}` is not a valid path pattern"))
            .help("write it as in .gitignore, such as `vendor/` or `docs/**/*.md`")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_cover_what_users_expect() {
        for (pattern, path, covered) in [
            ("vendor", "a/vendor/b.py", true),
            ("vendor/", "vendor/b/c.py", true),
            ("./src", "src/a.py", true),
            ("./src", "lib/src/a.py", false),
            ("*.py", "a/b.py", true),
            ("app/**", "app/a/b.py", true),
            ("app/*.py", "app/a/b.py", false),
            (".env", ".env", true),
            ("vendor", "vendored/a.py", false),
        ] {
            assert_eq!(Globs::new([pattern]).unwrap().covers(Path::new(path)), covered, "{pattern} {path}");
            let rebased = Globs::new([Globs::rebase(pattern, Path::new("vendor/[x]"))]).unwrap();
            assert_eq!(rebased.covers(&Path::new("vendor/[x]").join(path)), covered, "rebased {pattern} {path}");
            assert!(!rebased.covers(Path::new(path)), "rebased {pattern} {path}");
        }
        assert!(Globs::new(["a["]).is_err());
    }
}
