//! A table for the terminal, with each criterion's evidence below its row.

use std::io::{self, Write};

use super::Report;
use crate::report::{Style, printable};
use crate::verify::Verdict;

const VERDICT_WIDTH: usize = "not-run".len();

pub fn write(report: &Report<'_>, style: Style, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}\n", style.paint("1", &printable(&report.title())))?;
    let ids: Vec<String> = report.judged.iter().map(|judged| printable(&judged.id())).collect();
    let width = ids.iter().map(|id| id.chars().count()).max().unwrap_or_default();
    let indent = " ".repeat(VERDICT_WIDTH + width + 4);
    for (judged, id) in report.judged.iter().zip(ids) {
        let colour = match judged.verdict {
            Verdict::Pass => "1;32",
            Verdict::Waived | Verdict::NotRun => "1;33",
            Verdict::Fail | Verdict::Error => "1;31",
        };
        let verdict = style.paint(colour, &format!("{:<VERDICT_WIDTH$}", judged.verdict.name()));
        writeln!(out, "{verdict}  {id:<width$}  {}", style.paint("1", &printable(&judged.text())))?;
        let (evidence, more) = judged.listed();
        for item in evidence {
            let mut lines = item.text.lines();
            let place = item.address().map(|address| format!("{address}: ")).unwrap_or_default();
            writeln!(out, "{indent}- {}", printable(&format!("{place}{}", lines.next().unwrap_or_default())))?;
            lines.try_for_each(|line| writeln!(out, "{indent}  | {}", printable(&line.replace('\t', "    "))))?;
        }
        if more > 0 {
            writeln!(out, "{indent}- and {more} more, which `--format json` lists")?;
        }
    }
    writeln!(out, "\n{}", report.totals())?;
    report.partial().map_or(Ok(()), |partial| writeln!(out, "{}", printable(&partial)))
}
