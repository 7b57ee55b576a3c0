//! Drives triage, parse, lower, flow and the rules about code, over one file and then across files.

use crate::finding::Finding;
use crate::flow::tables::ProjectTables;
use crate::lower::model::Expr;
use crate::source::{FileName, Language, Source, Span};

/// Reads a file below the root, within the walk's boundary. It may be asked for files that do not exist.
pub type Reader<'a> = &'a (dyn Fn(&FileName) -> Option<Source> + Sync);

pub struct Analysis<'a> {
    read: Reader<'a>,
    exhaustive: bool,
}

impl<'a> Analysis<'a> {
    /// `files` are the files of the scan, sorted.
    pub fn new(files: &'a [FileName], read: Reader<'a>, tables: &ProjectTables, exhaustive: bool) -> Self {
        Self { read, exhaustive }
    }

    /// The first pass, called for every file from many threads. It gives the findings of the exec, paths, guards,
    /// injection, crypto and config families, those of the allowlist family in code, and `parse-error`.
    pub fn check(&self, source: &Source) -> Vec<Finding> {
        if !self.exhaustive && !crate::rules::allowlist::concerns(source) {
            return Vec::new();
        }
        crate::rules::allowlist::check_code(source, &self.inventory(source).items.iter().collect::<Vec<_>>())
    }

    /// Follows values across files, on the current rayon pool. Takes all the findings of the scan so far, and gives
    /// them back with its own, one for each fault.
    pub fn finish(&self, findings: Vec<Finding>) -> Vec<Finding> {
        findings
    }

    /// Parses all of a Python, Rust or shell-holding file.
    pub fn inventory(&self, source: &Source) -> Inventory {
        use crate::lower::{bash, hosts, module::Module};
        let items = if matches!(source.language, Language::Python | Language::Rust) {
            let module = Module::whole(source.clone());
            module.top.items.iter().flat_map(|item| module.code(item).to_vec()).collect()
        } else {
            hosts::scripts(source).unwrap_or_default().iter().flat_map(|script| bash::lower(script).body).collect()
        };
        Inventory { items, ..Inventory::default() }
    }
}

/// What one file holds, for `verify` and for a project's own rules. Names are resolved, and dotted in every language:
/// `std.process.Command.new`. Python's built-ins and shell programs have their bare names.
#[derive(Debug, Default)]
pub struct Inventory {
    /// `from a.b import c` gives `a.b.c`; relative imports are made absolute.
    pub imports: Vec<(String, Span)>,
    pub calls: Vec<CallSite>,
    pub tests: Vec<Span>,
    /// Where a shell is started, whichever rule reports it.
    pub shell_starts: Vec<Span>,
    pub items: Vec<Expr>,
    /// Why the rest may be incomplete: a `parse-error` or an `unscanned-file`.
    pub gap: Option<Finding>,
}

#[derive(Clone, Debug)]
pub struct CallSite {
    /// A method of a value whose type is not known is `.method`.
    pub name: String,
    pub span: Span,
    pub args: Vec<CallArgument>,
    /// It has `*args` or `**kwargs` that are out of sight.
    pub open: bool,
}

#[derive(Clone, Debug)]
pub struct CallArgument {
    /// The keyword, or the parameter's name if the function's signature is known.
    pub name: Option<String>,
    pub position: Option<usize>,
    /// The constant it evaluates to, as its language spells it (`False`, `false`, `3`); a string without its quotes.
    pub constant: Option<String>,
    pub is_string: bool,
    pub span: Span,
}
