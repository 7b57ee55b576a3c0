//! The code of the model around an event.

use crate::flow::events::Event;
use crate::lower::model::{Call, Expr, Kind};
use crate::source::Span;

/// The function's body, or the statement, that the event lies in.
pub fn code_around(event: &Event) -> &[Expr] {
    match (&event.function, event.home.scope.item_at(event.span.start)) {
        (Some(function), _) => std::slice::from_ref(&function.body),
        (None, Some(at)) => event.home.module.code(&event.home.scope.items[at]),
        _ => &[],
    }
}

/// The expressions that hold `span`, the outermost first.
pub fn enclosing<'a>(event: &'a Event, span: Span) -> Vec<&'a Expr> {
    let mut found: Vec<_> = code_around(event).iter().filter(|expr| expr.span.contains(span)).collect();
    let mut next = 0;
    while let Some(&expr) = found.get(next) {
        let mut add = |child: &'a Expr| found.extend(child.span.contains(span).then_some(child));
        match &expr.kind {
            Kind::Block(all) => {
                all.iter().skip(all.partition_point(|one| one.span.end <= span.start)).take(2).for_each(add)
            }
            _ => expr.each_child(&mut add),
        }
        next += 1;
    }
    found
}

/// The outermost expression that is written at `span`, and not the block that holds it alone.
pub fn expression_at(event: &Event, span: Span) -> Option<&Expr> {
    enclosing(event, span).into_iter().find(|expr| expr.span == span && !matches!(expr.kind, Kind::Block(_)))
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
