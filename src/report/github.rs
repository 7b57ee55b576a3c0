//! GitHub's workflow commands, which become annotations on the pull request.

use std::io::{self, Write};

use super::escape::shortened;
use super::{Report, address, message_and_help, printable};
use crate::finding::Level;

/// A step keeps this many annotations of each level. The rest are seen only in its log.
const KEPT: usize = 10;
const MAX_MESSAGE: usize = 4_096;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for located in report.worst_first() {
        let (finding, region) = (&located.finding, located.site.region);
        let command = if finding.level == Level::Note { "notice" } else { finding.level.name() };
        let file = property(&located.site.file.to_string());
        write!(out, "::{command} file={file},line={},endLine={}", region.start.line, region.end.line)?;
        if region.start.line == region.end.line {
            write!(out, ",col={},endColumn={}", region.start.column, region.end.column)?;
        }
        // The log shows the message alone, so it names the place too.
        let text = format!("{}: {}", printable(&address(&located.site)), message_and_help(located));
        let lines: Vec<String> = shortened(&text, MAX_MESSAGE).lines().map(data).collect();
        writeln!(out, ",title={}::{}", property(&format!("gatelint ({})", finding.rule)), lines.join("%0A"))?;
    }
    let count = |level| report.findings.iter().filter(|located| located.finding.level == level).count();
    let rest: usize =
        [Level::Error, Level::Warning, Level::Note].map(|level| count(level).saturating_sub(KEPT)).iter().sum();
    if rest > 0 {
        writeln!(out, "GitHub annotates only the first {KEPT} findings of each level: {rest} more are in this log.")?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

/// The runner decodes these, so that a name with a line end still finds its file.
fn property(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    printable(&escaped.replace(':', "%3A").replace(',', "%2C"))
}
