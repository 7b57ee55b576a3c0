//! Unknown or outside data at a sink: the exec and injection families, and `path-traversal`.

use super::advice;
use crate::finding::{Finding, Label, Level};
use crate::flow::events::{Event, Sink, What};
use crate::flow::safety::Danger;
use crate::flow::tables::last_segment;
use crate::flow::value::{Marks, Opaque, Origin, Part};
use crate::source::{Language, brief};
use crate::triage::words::word_at;

pub fn check(event: &Event, events: &[Event]) -> Option<Finding> {
    let What::Sink(sink) = &event.what else { return None };
    let Some(part) = &sink.exposed else { return shell_use(event, sink) };
    if is_excused(event, sink, events) {
        return None;
    }
    let runs_download = matches!(sink.danger, Danger::Shell | Danger::Code) && is_whole_download(sink);
    let (rule, what) = if runs_download { ("remote-script", "") } else { describe(sink.danger) };
    let outside = part.taint.as_ref().filter(|_| part.is_tainted()).map(|step| step.outside);
    let level = if runs_download { Level::Warning } else { super::grading::level(event, sink, part) };
    let message = match outside {
        _ if runs_download => format!("`{}` runs what a server sends, with no check of what that is.", sink.name),
        Some(outside) => format!("{} {what}.", capitalised(outside.describe())),
        None => format!("{} {what}.", capitalised(&origin(part, event))),
    };
    let mut finding = Finding::new(rule, level, event.place(), message);
    if runs_download {
        finding = finding.label("the download is run here").help(advice::REMOTE_SCRIPT);
    } else {
        finding =
            finding.label(label(sink)).help(advice::safe_form(event, sink)).fix(super::fixes::for_sink(event, sink));
    }
    let steps =
        std::iter::successors(part.taint.as_deref().filter(|_| outside.is_some()), |step| step.previous.as_deref());
    finding.flow = steps.map(|step| Label { place: step.place.clone(), text: step.text.clone() }).collect();
    finding.flow.reverse();
    finding.flow.dedup_by(|later, earlier| later.text == earlier.text);
    finding.flow.retain(|step| {
        !runs_download || step.place.file != finding.place.file || !finding.place.span.contains(step.place.span)
    });
    if let Some(place) = part.place.clone().filter(|place| outside.is_none() && *place != finding.place) {
        finding = finding.related(place, "the value comes from here");
    }
    Some(finding)
}

fn shell_use(event: &Event, sink: &Sink) -> Option<Finding> {
    let is_program = matches!(event.source().language, Language::Python | Language::Rust);
    (sink.danger == Danger::Shell && is_program && event.site.is_none()).then(|| {
        Finding::new(
            "shell-use",
            Level::Note,
            event.place(),
            "This starts a shell, with text that is constant or quoted.",
        )
        .label("a shell parses this")
        .help(advice::safe_form(event, sink))
        .fix(super::fixes::for_sink(event, sink))
    })
}

fn is_whole_download(sink: &Sink) -> bool {
    let starts_with_download =
        |parts: Vec<Part>| parts.first().and_then(Part::hole).is_some_and(|part| part.is(Marks::DOWNLOAD));
    sink.argument.value.options().iter().any(|option| starts_with_download(option.parts()))
}

fn is_excused(event: &Event, sink: &Sink, events: &[Event]) -> bool {
    let is_probe = |name: &str| ["exists", "isfile", "is_file"].iter().any(|probe| name.ends_with(probe));
    let others = || events.iter().filter(|other| other.context == event.context && other.span != event.span);
    match sink.danger {
        // A test that the file is there is a fault of its own only if nothing else is done with the path.
        Danger::Path if is_probe(&sink.name) => events.iter().any(|other| match &other.what {
            What::Sink(used) => used.danger == Danger::Path && !is_probe(&used.name),
            what => matches!(what, What::Boundary(_)),
        }),
        Danger::Html => others().any(|other| match &other.what {
            What::Store { name, owner: Some(_), value } => {
                let is_type =
                    ["content-type", "content_type", "mimetype"].iter().any(|key| name.eq_ignore_ascii_case(key));
                is_type && sink.name.ends_with("esponse") && value.literal().is_some_and(|kind| !kind.contains("html"))
            }
            _ => false,
        }),
        _ => false,
    }
}

/// The rule, and what the value does there.
fn describe(danger: Danger) -> (&'static str, &'static str) {
    match danger {
        Danger::Shell | Danger::Argv => ("shell-injection", "is parsed by a shell, so it can run any command"),
        Danger::Code => ("code-injection", "is run as code"),
        Danger::Sql => ("sql-injection", "is part of the text of a query, so it can change what the query does"),
        Danger::Deserialize => ("unsafe-deserialization", "is loaded in a format that can run code"),
        Danger::Path => ("path-traversal", "chooses a path, so it can reach any file"),
        Danger::Url => ("ssrf", "chooses the host of a request, so it can reach internal services"),
        Danger::Html => ("xss", "is sent as HTML without escaping, so it can run a script in the visitor's browser"),
        Danger::Template => ("template-injection", "is compiled as a template, so it can run code"),
        Danger::Redirect => ("open-redirect", "chooses the site that the visitor is sent to"),
        Danger::Xpath => ("xpath-injection", "is part of an XPath expression, so it can select other nodes"),
        Danger::Ldap => ("ldap-injection", "is part of an LDAP filter, so it can select other entries"),
        Danger::Xml => ("xxe", "is parsed with external entities on, so it can read local files"),
        Danger::Session => ("untrusted-session-data", "is stored in the session, where later code will trust it"),
    }
}

fn label(sink: &Sink) -> String {
    match (&*sink.name, sink.danger) {
        ("return", _) => "this is sent as a page".into(),
        (_, Danger::Shell | Danger::Argv) => "a shell parses this".into(),
        (_, Danger::Session) => "it is stored here".into(),
        (name, _) => format!("it reaches `{}` here", last_segment(name)),
    }
}

fn origin(part: &Opaque, event: &Event) -> String {
    let here = part.place.as_ref().filter(|place| place.file == event.source().name);
    let written = here.map(|place| brief(event.source().slice(place.span))).filter(|code| code.starts_with('$'));
    // What lies far back says little about the value here.
    let is_near = here.is_some_and(|place| event.context.contains(place.span)) && part.lineage().nth(3).is_none();
    match (&part.origin, written) {
        (Origin::Call(_) | Origin::Parameter(_), _) if !is_near => "a value that is not known".into(),
        (Origin::Parameter(name), _) if part.made.is_some() && &**name != "self" => {
            format!("a value from the parameter `{}`", brief(name))
        }
        (Origin::Parameter(name), _) if part.made.is_none() || &**name != "self" => {
            format!("the parameter `{}`", brief(name))
        }
        (Origin::Parameter(_), _) => "a field of this object".into(),
        (Origin::Variable(name), _) => format!("the value of `{name}`"),
        (Origin::Environment, Some(code)) => {
            format!("the variable `${}`", word_at(code.trim_start_matches(['$', '{', '!']), 0))
        }
        (Origin::Environment, None) => "a value from the environment".into(),
        (Origin::Call(name), _) if !name.trim().is_empty() => format!("the result of `{}`", brief(name)),
        (Origin::Placeholder, _) => "a file name or a line of input".into(),
        _ => "a value that is not known".into(),
    }
}

fn capitalised(text: &str) -> String {
    text[..1].to_ascii_uppercase() + &text[1..]
}
