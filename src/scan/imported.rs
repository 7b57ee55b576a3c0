//! The files that a few named files import, which may be where their outside data comes from.

use std::collections::BTreeSet;

use crate::flow::project::{candidates, python_absolute, rust_module};
use crate::source::{FileName, Language, Source};
use crate::triage::imports;
use crate::walk::Tree;

/// A longer path names a member, not a module.
const MAX_SEGMENTS: usize = 12;

/// Those of the files that `tree` imports which it does not list. A package's index brings its own imports along,
/// since it hands their names on.
pub fn files(tree: &Tree<'_>) -> BTreeSet<FileName> {
    let (mut found, mut tried) = (BTreeSet::new(), BTreeSet::new());
    let mut importers = tree.files().to_vec();
    while let Some(importer) = importers.pop() {
        let Some(source) = tree.source(&importer) else { continue };
        for path in paths(&source) {
            let segments: Vec<&str> = path.split('.').filter(|it| !it.is_empty()).take(MAX_SEGMENTS).collect();
            for name in (1..=segments.len()).flat_map(|end| candidates(&importer, &segments[..end], source.language)) {
                if !tree.lists(&name) && tried.insert(name.clone()) && tree.exists(&name) {
                    if tree.lists(&importer) && matches!(name.base(), "__init__.py" | "mod.rs") {
                        importers.push(name.clone());
                    }
                    found.insert(name);
                }
            }
        }
    }
    found
}

/// The dotted paths that may lead to another file, counted from the root or the crate.
fn paths(source: &Source) -> BTreeSet<String> {
    let separator = match source.language {
        Language::Python => ".",
        Language::Rust => "::",
        _ => return BTreeSet::new(),
    };
    let imports = imports::scan(source);
    let mut paths: BTreeSet<String> = imports.bindings.iter().map(|(_, path)| path.clone()).collect();
    // `import a.b` binds only `a`, and Rust needs no `use` for `a::b`.
    let is_in_path = |c: char| c.is_alphanumeric() || c == '_' || separator.contains(c);
    let lines = source.text.lines().filter(|line| separator == "::" || line.trim_start().starts_with("import "));
    let written = lines.flat_map(|line| line.split(|c| !is_in_path(c))).filter(|word| word.contains(separator));
    paths.extend(written.map(|path| imports.resolved(&path.replace(separator, "."))));
    if source.language == Language::Python {
        paths.iter().map(|path| python_absolute(&source.name, path)).collect()
    } else {
        paths.iter().flat_map(|path| [path.clone(), within_module(&source.name, path)]).collect()
    }
}

/// A Rust path, taken to start at the module of `file`.
fn within_module(file: &FileName, path: &str) -> String {
    let mut segments = rust_module(file);
    for segment in path.split('.') {
        match segment {
            "self" => {}
            "super" => _ = segments.pop(),
            _ => segments.push(segment.into()),
        }
    }
    format!("crate.{}", segments.join("."))
}
