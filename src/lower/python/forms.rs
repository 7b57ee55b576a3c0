//! What Python's constructs become in the model, whichever way they were read.

use crate::lower::model::{Conversion, Expr, Import, Kind, Op};
use crate::lower::strings::{is_numeric_spec, unescape};
use crate::lower::tree::{binary, nothing, operation};
use crate::source::Span;

pub fn is_public(name: &str) -> bool {
    !name.starts_with('_') || name.ends_with("__")
}

/// `from package import name as alias`, where `alias` may be empty.
pub fn import(package: Option<&str>, name: &str, alias: &str) -> Import {
    let whole = package
        .map_or_else(|| name.to_owned(), |from| [from, if from.ends_with('.') { "" } else { "." }, name].concat());
    let binds = if alias.is_empty() { name.split('.').next().unwrap_or_default() } else { alias };
    let path = if alias.is_empty() && package.is_none() { binds } else { &whole };
    Import { binds: binds.into(), path: path.into(), whole: whole.as_str().into() }
}

pub fn assertion(condition: Expr, message: Vec<Expr>, span: Span) -> Kind {
    let failure = Kind::Raise(Box::new(Expr::new(Kind::Other(message), span)));
    Kind::If(Box::new([condition, nothing(span), Expr::new(failure, span)]))
}

pub fn loop_with_else(repeated: Kind, otherwise: Option<Expr>, span: Span) -> Kind {
    let Some(otherwise) = otherwise else { return repeated };
    let afterwards = Kind::If(Box::new([Expr::new(Kind::Other(Vec::new()), span), otherwise, nothing(span)]));
    Kind::Block(vec![Expr::new(repeated, span), Expr::new(afterwards, span)])
}

/// `a < b < c` is `a < b and b < c`.
pub fn comparison(operands: Vec<Expr>, symbols: &[&str], span: Span) -> Kind {
    if let [symbol] = symbols {
        return <[Expr; 2]>::try_from(operands)
            .map_or_else(Kind::Other, |[left, right]| operation(symbol, left, right));
    }
    // An operand in the middle is copied, so nested chains would double at each level.
    if operands.len() > 4 || span.range().len() > 200 {
        return Kind::Other(operands);
    }
    let pair = |(pair, symbol): (&[Expr], &&str)| Expr::new(operation(symbol, pair[0].clone(), pair[1].clone()), span);
    let all = operands.windows(2).zip(symbols).map(pair).reduce(|a, b| Expr::new(binary(Op::And, a, b), span));
    all.map_or(Kind::Other(operands), |all| all.kind)
}

/// The text that a stretch of a literal with this prefix stands for.
pub fn content(written: &str, prefix: &str) -> String {
    let text = if prefix.contains(['r', 'R']) { written.into() } else { unescape(written) };
    if prefix.contains(['f', 'F']) { text.replace("{{", "{").replace("}}", "}") } else { text }
}

pub fn interpolation(value: Expr, conversion: &str, spec: &str, span: Span) -> Expr {
    let conversion = match conversion {
        "" if is_numeric_spec(spec) => Conversion::Number,
        "" | "!s" => return value,
        _ => Conversion::Repr,
    };
    Expr::new(Kind::Convert(conversion, Box::new(value)), span)
}
