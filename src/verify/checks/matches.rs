//! `query` and `text`.

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::error::Result;
use crate::finding::Finding;
use crate::parse::syntax;
use crate::report::summary::counted;
use crate::rules::custom::{self, RuleLanguage, grammar_of};
use crate::settings::Document;
use crate::source::{FileName, Place, Source, Span};
use crate::verify::evidence::{Bearing, Proof};
use crate::verify::scope::{Pattern, Scope};
use crate::verify::values::{Expect, Several};
use crate::verify::workspace::{Readable, TEXT, Workspace};

/// No more of one file's matches are listed.
const MAX_LISTED: usize = 1_000;

/// A tree-sitter query matches, or does not.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// The files to look at. The default is the whole project.
    paths: Option<Several<Pattern>>,
    /// The files to leave out.
    #[serde(default)]
    except: Vec<Pattern>,
    /// The grammar. Files in other languages are passed over.
    language: RuleLanguage,
    /// The query. A match is shown at the capture named `finding`, or else spans all captures.
    #[schemars(with = "String")]
    query: Spanned<String>,
    /// In how many of the files it must match. The default is some.
    expect: Option<Expect>,
}

/// A regular expression matches, or does not.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Text {
    /// The files to look at. The default is the whole project.
    paths: Option<Several<Pattern>>,
    /// The files to leave out.
    #[serde(default)]
    except: Vec<Pattern>,
    /// A regular expression, in which ^ and $ match at each line. What it matches is never printed.
    #[schemars(with = "String")]
    pattern: Spanned<String>,
    /// In how many of the files it must match. The default is some.
    expect: Option<Expect>,
}

/// The matches in one file.
struct Found {
    file: FileName,
    count: usize,
    first: Vec<Span>,
}

impl Found {
    fn new(source: &Source, mut spans: impl Iterator<Item = Span>) -> Self {
        let first: Vec<Span> = spans.by_ref().take(MAX_LISTED).collect();
        Self { file: source.name.clone(), count: first.len() + spans.count(), first }
    }
}

impl Query {
    pub fn scope(&self) -> Scope<'_> {
        Scope { paths: self.paths.as_deref().unwrap_or_default(), except: &self.except }
    }

    pub fn compile(&self, document: &Document) -> Result<tree_sitter::Query> {
        let query = custom::compile_query(self.query.get_ref(), self.language.grammar());
        query.map_err(|error| document.blame(self.query.span(), error))
    }

    pub fn judge(&self, workspace: &Workspace<'_>, proof: &mut Proof) -> Result<()> {
        let (query, grammar) = (self.compile(&workspace.criteria.document)?, self.language.grammar());
        let readable =
            Readable { accepts: &|language| grammar_of(language) == Some(grammar), name: &format!("{grammar:?}") };
        let found = workspace.visit_scope(self.scope(), readable, proof, |source, proof| {
            let spans = syntax::parse(grammar, &source.text).and_then(|tree| {
                if let Some(span) = syntax::first_error(tree.root_node()) {
                    proof.finding(Bearing::Unknown, Finding::parse_error(source.place(span)));
                }
                custom::matches(&query, &tree, &source.text)
            });
            let spans = spans.map_err(|limit| proof.finding(Bearing::Unknown, Finding::unscanned(&source.name, limit)));
            Found::new(source, spans.into_iter().flatten())
        });
        weigh(found, self.expect, "query", proof);
        Ok(())
    }
}

impl Text {
    pub fn scope(&self) -> Scope<'_> {
        Scope { paths: self.paths.as_deref().unwrap_or_default(), except: &self.except }
    }

    pub fn compile(&self, document: &Document) -> Result<Regex> {
        custom::token_regex(self.pattern.get_ref()).map_err(|error| document.blame(self.pattern.span(), error))
    }

    pub fn judge(&self, workspace: &Workspace<'_>, proof: &mut Proof) -> Result<()> {
        let regex = self.compile(&workspace.criteria.document)?;
        let found = workspace.visit_scope(self.scope(), TEXT, proof, |source, _| {
            Found::new(source, regex.find_iter(&source.text).map(|found| found.range().into()))
        });
        weigh(found, self.expect, "pattern", proof);
        Ok(())
    }
}

fn weigh(found: Vec<Found>, expect: Option<Expect>, what: &str, proof: &mut Proof) {
    let expect = expect.unwrap_or(Expect::Some);
    let (total, files) = (found.iter().map(|found| found.count).sum(), counted(found.len(), "file"));
    if total == 0 && expect == Expect::Some && !found.is_empty() {
        return proof.fails(format!("The {what} matches nowhere in {files}."));
    }
    proof.seen(format!("The {what} matches {} in {files}.", counted(total, "time")));
    for Found { file, count, first } in found {
        if count == 0 && expect == Expect::All {
            proof.on_file(Bearing::Fails, &file, format!("The {what} does not match in this file."));
        }
        let bearing = if expect == Expect::None { Bearing::Fails } else { Bearing::Seen };
        for span in first {
            proof.at(bearing, Place { file: file.clone(), span }, format!("The {what} matches here."));
        }
    }
}
