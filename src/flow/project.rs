//! The files around the one under analysis: where an import leads, and what earlier passes learnt about them.

use std::path::Path;
use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use super::safety::Safe;
use super::tables::Library;
use super::value::Outside;
use crate::finding::Label;
use crate::source::{FileName, Language, Source};
use crate::triage::words::word_hash;

/// Reads a file below the root, within the walk's boundary. It may be asked for files that do not exist.
pub type Reader<'a> = &'a (dyn Fn(&FileName) -> Option<Source> + Sync);

pub struct Project<'a> {
    pub library: Library,
    read: Reader<'a>,
    missing: Mutex<FxHashSet<FileName>>,
}

/// A function, field or variable that gives outside data, or something else that its users must be checked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Carrier {
    pub id: u64,
    pub file: FileName,
    pub name: String,
    /// The class that it is a member of.
    pub class: Option<String>,
    pub summary: Option<Summary>,
}

/// The outside data that a function returns, for callers too far up to follow it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Summary {
    pub source: Label,
    pub outside: Outside,
    pub safe: Safe,
}

/// What the first pass over all files learnt. It is empty during that pass.
#[derive(Default)]
pub struct Knowledge {
    pub carriers: FxHashMap<u64, Option<Summary>>,
    pub carrier_names: FxHashSet<String>,
    /// The files that name another file's private function, each with that name.
    pub private_users: FxHashSet<(FileName, String)>,
    /// How many passes there were.
    pub passes: usize,
    files: Vec<FileName>,
    /// The hash of each word in each file's imports, with that file's index. Sorted.
    imports: Vec<(u32, u32)>,
}

impl Knowledge {
    pub fn of_imports(by_file: Vec<(FileName, Box<[u32]>)>) -> Self {
        let (mut files, mut imports) = (Vec::new(), Vec::new());
        for (file, words) in by_file {
            imports.extend(words.iter().map(|word| (*word, files.len() as u32)));
            files.push(file);
        }
        imports.sort_unstable();
        Self { files, imports, ..Self::default() }
    }

    /// The other files that may use `name` of `file`, or of a class in it.
    pub fn importers<'a>(&'a self, file: &'a FileName, name: &str) -> impl Iterator<Item = &'a FileName> {
        let having = |word: u32| {
            let start = self.imports.partition_point(|(known, _)| *known < word);
            self.imports[start..].iter().take_while(move |(known, _)| *known == word).map(|(_, file)| *file)
        };
        let indices: std::collections::BTreeSet<_> =
            [name, module_stem(file)].into_iter().map(word_hash).flat_map(having).collect();
        let is_other =
            move |other: &&FileName| *other != file && (other.base().ends_with(".rs") == file.base().ends_with(".rs"));
        indices.into_iter().map(|at| &self.files[at as usize]).filter(is_other)
    }
}

/// The name that a file is imported by.
pub fn module_stem(file: &FileName) -> &str {
    let stem = file.base().split('.').next().unwrap_or_default();
    match stem {
        "__init__" | "mod" => file.path().parent().and_then(Path::file_name).and_then(|n| n.to_str()).unwrap_or(stem),
        "lib" | "main" if file.base().ends_with(".rs") => "crate",
        _ => stem,
    }
}

impl<'a> Project<'a> {
    pub fn new(read: Reader<'a>, library: Library) -> Self {
        Self { library, read, missing: Mutex::default() }
    }

    pub fn read(&self, name: &FileName) -> Option<Source> {
        if self.missing.lock().is_ok_and(|missing| missing.contains(name)) {
            return None;
        }
        let source = (self.read)(name).filter(|source| matches!(source.language, Language::Python | Language::Rust));
        if let (None, Ok(mut missing)) = (&source, self.missing.lock()) {
            missing.insert(name.clone());
        }
        source
    }
}

/// The files that may be the module `segments`, as `from` sees it, the likeliest first.
pub fn candidates(from: &FileName, segments: &[&str], language: Language) -> Vec<FileName> {
    let folders = || from.path().ancestors().skip(1);
    let below = |folder: &Path, segments: &[&str], extension: &str, index: &str| {
        let path = folder.join(segments.join("/").replace(FOLDER_DOT, "."));
        [FileName::new(path.with_extension(extension)), FileName::new(path.join(index))]
    };
    if language == Language::Python {
        let sources = folders().map(Path::to_owned).chain(folders().map(|folder| folder.join("src")));
        return sources.flat_map(|folder| below(&folder, segments, "py", "__init__.py")).collect();
    }
    let own = crate_folder(from);
    let is_own_name =
        |name| own.parent().and_then(Path::file_name).is_some_and(|n| n.to_string_lossy().replace('-', "_") == name);
    let folder = match (segments[0], own.ancestors().nth(2)) {
        (name, _) if name == "crate" || is_own_name(name) => own.to_owned(),
        (name, Some(workspace)) => workspace.join(name.replace('_', "-")).join("src"),
        _ => return Vec::new(),
    };
    match &segments[1..] {
        [] => {
            let roots = ["lib.rs", "main.rs"].map(|root| FileName::new(folder.join(root)));
            let is_root = segments[0] == "crate" && rust_module(from).is_empty();
            is_root.then(|| from.clone()).into_iter().chain(roots).collect()
        }
        inner => below(&folder, inner, "rs", "mod.rs").into(),
    }
}

fn crate_folder(file: &FileName) -> &Path {
    let folder = file.path().parent().unwrap_or(Path::new(""));
    folder.ancestors().find(|folder| folder.ends_with("src") || folder.ends_with("src/bin")).unwrap_or(folder)
}

/// The path of a Rust file's module below `crate`.
pub fn rust_module(file: &FileName) -> Vec<String> {
    let inside = file.path().strip_prefix(crate_folder(file)).unwrap_or(file.path()).with_extension("");
    let mut segments: Vec<_> = inside.iter().map(|segment| segment.to_string_lossy().into_owned()).collect();
    segments.pop_if(|last| matches!(last.as_str(), "mod" | "lib" | "main"));
    segments
}

/// A Python import path without its leading dots, counted from the root.
pub fn python_absolute(file: &FileName, path: &str) -> String {
    let rest = path.trim_start_matches('.');
    let Some(package) = file.path().ancestors().nth(path.len() - rest.len()).filter(|_| rest.len() < path.len()) else {
        return rest.to_owned();
    };
    // A folder's name may hold a dot, which must not pass for a separator.
    let segments = package.iter().map(|segment| segment.to_string_lossy().replace('.', FOLDER_DOT));
    segments.chain([rest.to_owned()]).collect::<Vec<_>>().join(".")
}

const FOLDER_DOT: &str = "\u{2024}";
