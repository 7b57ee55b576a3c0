//! The code of the model around an event.

use crate::flow::events::Event;
use crate::lower::model::{Call, Expr, Kind};
use crate::source::Span;

/// Visits all of the function or statement that the event lies in.
pub fn walk_around<'a>(event: &'a Event, visit: &mut impl FnMut(&'a Expr)) {
    match (&event.function, event.home.scope.item_at(event.span.start)) {
        (Some(function), _) => function.body.walk(visit),
        (None, Some(at)) => {
            event.home.module.code(&event.home.scope.items[at]).iter().for_each(|code| code.walk(visit))
        }
        _ => {}
    }
}

/// The outermost expression that is written at `span`, and not the block that holds it alone.
pub fn expression_at(event: &Event, span: Span) -> Option<&Expr> {
    let mut found = None;
    let is_wanted = |expr: &Expr| expr.span == span && !matches!(expr.kind, Kind::Block(_));
    walk_around(event, &mut |expr| found = found.or(is_wanted(expr).then_some(expr)));
    found
}

pub fn call_of(event: &Event) -> Option<&Call> {
    if let Kind::Call(call) = &expression_at(event, event.span)?.kind { Some(call) } else { None }
}

pub fn has(expr: &Expr, wanted: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found = found || wanted(part));
    found
}

pub fn statements(expr: &Expr) -> &[Expr] {
    if let Kind::Block(statements) = &expr.kind { statements } else { std::slice::from_ref(expr) }
}

/// The name of the function, method or program that is called.
pub fn called(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        Kind::Call(call) => call.callee.last_name().map(|name| &**name),
        Kind::Command(command) => command.words.first()?.value.as_str(),
        _ => None,
    }
}

/// Whether the code raises, returns or exits somewhere.
pub fn leaves(expr: &Expr) -> bool {
    let is_exit =
        |name: &str| ["exit", "abort", "die", "fail", "bail", "panic", "fatal"].iter().any(|word| name.contains(word));
    has(expr, |part| matches!(part.kind, Kind::Raise(_) | Kind::Return(_)) || called(part).is_some_and(is_exit))
}
