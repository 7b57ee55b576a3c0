//! A checklist for a release note or a job summary.

use std::io::{self, Write};

use super::{Report, one_line};
use crate::report::VERSION;
use crate::report::escape::{markdown, markdown_code};

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let commit =
        report.commit.as_ref().map(|commit| format!(" in a work tree on commit `{commit}`")).unwrap_or_default();
    writeln!(out, "## {}\n\n{} Checked by gatelint {VERSION}{commit}.\n", markdown(&report.title()), report.totals())?;
    if let Some(partial) = report.partial() {
        writeln!(out, "**{}**\n", markdown(&partial))?;
    }
    for judged in report.judged {
        let (tick, verdict) = (if judged.verdict.is_met() { 'x' } else { ' ' }, judged.verdict.name());
        writeln!(out, "- [{tick}] **{}** {} (**{verdict}**)", markdown(&judged.id()), markdown(&judged.text()))?;
        let (evidence, more) = judged.listed();
        for item in evidence {
            let mut lines = item.text.lines();
            let place = item.address().map(|address| format!("{}: ", markdown_code(&address))).unwrap_or_default();
            writeln!(out, "  - {place}{}", markdown(lines.next().unwrap_or_default()))?;
            lines.try_for_each(|line| writeln!(out, "    <br>{}", markdown_code(line)))?;
        }
        if more > 0 {
            writeln!(out, "  - and {more} more")?;
        }
    }
    let waivers = report.judged.iter().filter_map(|judged| Some((judged, judged.criterion.waiver()?)));
    for (index, (judged, waiver)) in waivers.enumerate() {
        if index == 0 {
            writeln!(out, "\n### Waivers\n\n| Criterion | Verdict | Waiver |\n|---|---|---|")?;
        }
        let terms = markdown(&one_line(&waiver.terms()));
        writeln!(out, "| {} | {} | {terms} |", markdown(&judged.id()), judged.verdict.name())?;
    }
    Ok(())
}
