//! `workflow-injection`.

mod contexts;
mod exports;
mod expression;
mod fix;
mod quoting;
mod sink;
#[cfg(test)]
mod tests;
mod trace;

use std::ops::Range;

use self::contexts::Chooser;
use self::sink::{Sink, Syntax};
use self::trace::{Origin, Scope};
use crate::finding::{Finding, Level};
use crate::lower::data::yaml;
use crate::lower::hosts::workflow::expressions;
use crate::source::{Source, Span};

/// Checks a `Language::Workflow` file, and reports its `parse-error` and `unscanned-file` too.
pub fn check(source: &Source) -> Vec<Finding> {
    let documents = yaml::lower(&source.text);
    let mut findings = Vec::new();
    for root in &documents.roots {
        trace::each_step(&source.text, root, &mut |step, scope| {
            findings.extend(sink::sinks(step).flat_map(|sink| check_script(source, sink, scope)));
        });
    }
    // Aliases make one script part of several steps.
    findings.sort_by_key(|finding| (finding.place.span, std::cmp::Reverse(finding.level)));
    findings.dedup_by_key(|finding| finding.place.span);
    findings.extend(documents.first_error.map(|span| Finding::parse_error(source.place(span))));
    findings.extend(documents.limit.map(|limit| Finding::unscanned(&source.name, limit)));
    findings
}

/// An expression in a script that yields free text.
struct Pasted {
    /// With its braces, and where it is in the script.
    expression: String,
    range: Range<usize>,
    origin: Origin,
    variable: fix::Variable,
}

fn check_script(source: &Source, sink: Sink<'_>, scope: &Scope) -> Vec<Finding> {
    /// Each fix reads the whole script, so a script with more of them than this gets none.
    const MOST_FIXES: usize = 40;
    if !sink.value.text().is_some_and(|script| script.contains("${{")) {
        return Vec::new();
    }
    let written = yaml::scalar(&source.text, sink.value.span);
    let mut all: Vec<Pasted> = Vec::new();
    for range in expressions(&written.text) {
        let expression = &written.text[range.clone()];
        let Some(origin) = scope.origin(expression) else { continue };
        let variable = if all.len() < MOST_FIXES {
            fix::variable(expression, &origin.context, sink, scope, &all)
        } else {
            fix::Variable { name: "TEXT".to_owned(), is_new: true }
        };
        all.push(Pasted { expression: expression.to_owned(), range, origin, variable });
    }
    let has_fixes = (1..=MOST_FIXES).contains(&all.len());
    let mut fixes = if has_fixes { fix::fixes(&source.text, sink, &written, &all) } else { Vec::new() }.into_iter();
    let finding = |pasted: &Pasted| {
        pasted.finding(source, written.places.span(pasted.range.clone()), sink.syntax).fix(fixes.next().flatten())
    };
    all.iter().map(finding).collect()
}

impl Pasted {
    fn finding(&self, source: &Source, span: Span, syntax: Syntax) -> Finding {
        let Origin { chooser, what, context, stored, is_handled } = &self.origin;
        let (level, who) = match chooser {
            Chooser::Outsider if *is_handled => (Level::Warning, "an outsider"),
            Chooser::Outsider => (Level::Error, "an outsider"),
            Chooser::Caller => (Level::Warning, "the caller"),
            Chooser::Member => (Level::Note, "anyone with write access"),
        };
        let message = format!("`{context}` is pasted into this script before it runs, so {who} can add code to it.");
        let finding = Finding::new("workflow-injection", level, source.place(span), message)
            .label(format!("can hold {what}, which {who} chooses"))
            .help(self.help(syntax));
        match stored {
            Some(span) => finding.related(source.place(*span), format!("`{context}` is stored here")),
            None => finding,
        }
    }

    fn help(&self, syntax: Syntax) -> String {
        let read = match syntax.reads(&self.variable.name) {
            Some(code) => format!("write `{code}` here"),
            None if syntax == Syntax::Cmd => {
                "read the variable from Bash or PowerShell, since cmd pastes it in too".into()
            }
            None => "have the script read that variable".to_owned(),
        };
        if self.variable.is_new {
            format!("Add `{}` to the step's `env:`, and {read}.", self.definition())
        } else {
            format!("The value is in the environment as `{}` already: {read}.", self.variable.name)
        }
    }

    /// The line for `env:`.
    fn definition(&self) -> String {
        let is_plain = ![": ", " #", "\n"].iter().any(|mark| self.expression.contains(mark));
        let quoted = || serde_json::Value::from(self.expression.as_str()).to_string();
        format!("{}: {}", self.variable.name, if is_plain { self.expression.clone() } else { quoted() })
    }
}
