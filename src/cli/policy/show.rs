//! `gatelint policy show`.

use serde_json::json;

use super::{Common, Format};
use crate::cli::Outcome;
use crate::error::Result;
use crate::policy::{Entry, Policy, is_name};
use crate::redact::scrub;

pub fn run(args: &Common) -> Result<Outcome> {
    let policy = args.load()?;
    match args.format {
        Format::Human => super::print_table(&rows(&policy))?,
        Format::Json => super::print_json(&document(&policy))?,
    }
    Ok(Outcome::Clean)
}

fn rows(policy: &Policy) -> Vec<[String; 3]> {
    let entries = policy.entries().into_iter().map(|(name, entry)| {
        let remark = match &entry.overrides {
            _ if !is_name(name) => " (matches nothing: an entry is a program's exact name)".to_owned(),
            Some(line) => format!(" (overrides the {} of {line})", if entry.is_allowed { "deny" } else { "allow" }),
            None => String::new(),
        };
        [if entry.is_allowed { "allow" } else { "deny" }.into(), scrub(name), format!("{}{remark}", entry.source)]
    });
    let routes = policy.routes().into_iter().map(|route| {
        let text = format!("{} {} through {}", route.program, route.subcommands.join("|"), route.runner);
        ["route".into(), scrub(&text), route.source.to_string()]
    });
    entries.chain(routes).collect()
}

fn document(policy: &Policy) -> serde_json::Value {
    let (allowed, denied): (Vec<_>, Vec<_>) = policy.entries().into_iter().partition(|(_, entry)| entry.is_allowed);
    let item = |(name, entry): (&str, &Entry)| json!({ "program": scrub(name), "source": entry.source, "overrides": entry.overrides });
    let routes = policy.routes().into_iter().map(|route| {
        let subcommands: Vec<_> = route.subcommands.iter().map(|name| scrub(name)).collect();
        let (runner, program) = (scrub(&route.runner), scrub(&route.program));
        json!({ "runner": runner, "program": program, "subcommands": subcommands, "source": route.source })
    });
    json!({
        "layers": policy.layers(),
        "allow": allowed.into_iter().map(item).collect::<Vec<_>>(),
        "deny": denied.into_iter().map(item).collect::<Vec<_>>(),
        "routes": routes.collect::<Vec<_>>(),
    })
}
