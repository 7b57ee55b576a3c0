//! What the Python and Rust front ends share: reading a tree of part of a file, and building the model.

use std::cell::Cell;

use tree_sitter::Node;

use super::model::{Arg, Assign, Call, Expr, Kind, Lowered, Op};
use crate::parse::syntax::{self, Grammar, Limit, MAX_DEPTH};
use crate::source::Span;

pub struct Reader<'a> {
    pub text: &'a str,
    /// Added to an offset in `text` to give one in the file. It wraps, since a prefix may make it negative.
    shift: usize,
    pub depth: Cell<usize>,
    pub limit: Cell<Option<Limit>>,
}

/// A part of a file, and the text around it that makes it parse alone.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    pub before: &'a str,
    pub code: &'a str,
    pub after: &'a str,
    /// The offset of `code` in the file.
    pub start: usize,
    /// How deep in the model it lies.
    pub depth: usize,
}

impl Fragment<'_> {
    pub fn lower(self, grammar: Grammar, front_end: impl FnOnce(&Reader<'_>, Node<'_>) -> Vec<Expr>) -> Lowered {
        let text = [self.before, self.code, self.after, "\n"].concat();
        let tree = match syntax::parse(grammar, &text) {
            Ok(tree) => tree,
            Err(limit) => return Lowered { limit: Some(limit), ..Lowered::default() },
        };
        let shift = self.start.wrapping_sub(self.before.len());
        let reader = Reader { text: &text, shift, depth: Cell::new(self.depth), limit: Cell::new(None) };
        let body = front_end(&reader, tree.root_node());
        let inside = |at: usize| self.start + at.saturating_sub(self.before.len()).min(self.code.len());
        let first_error = syntax::first_error(tree.root_node()).map(|at| Span::new(inside(at.start), inside(at.end)));
        Lowered { body, first_error, limit: reader.limit.get() }
    }
}

impl<'a> Reader<'a> {
    pub fn span(&self, node: Node<'_>) -> Span {
        Span::new(self.offset(node.start_byte()), self.offset(node.end_byte()))
    }

    pub fn offset(&self, in_text: usize) -> usize {
        in_text.wrapping_add(self.shift)
    }

    pub fn written(&self, span: Span) -> Option<&'a str> {
        self.text.get(span.start.wrapping_sub(self.shift)..span.end.wrapping_sub(self.shift))
    }

    pub fn source(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field_source(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |child| self.source(child))
    }

    pub fn at(&self, node: Node<'_>, kind: Kind) -> Expr {
        Expr::new(kind, self.span(node))
    }

    /// Lowers `node` one level further down, unless that is past the nesting limit.
    pub fn nested(&self, node: Node<'_>, lower: impl FnOnce() -> Expr) -> Expr {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
            self.limit.set(Some(Limit::Nesting));
            return self.at(node, Kind::Other(Vec::new()));
        }
        self.depth.set(depth + 1);
        let expr = syntax::deeper(lower);
        self.depth.set(depth);
        expr
    }

    /// Whether a flat run of `length` parts may become as many levels of the model.
    pub fn may_chain(&self, length: usize) -> bool {
        let fits = self.depth.get() + length < MAX_DEPTH;
        if !fits {
            self.limit.set(Some(Limit::Nesting));
        }
        fits
    }
}

/// The named children, without comments.
pub fn parts<'t>(node: Node<'t>) -> Vec<Node<'t>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

pub fn binary(op: Op, left: Expr, right: Expr) -> Kind {
    Kind::Binary(op, Box::new(left), Box::new(right))
}

pub fn call(callee: Expr, args: Vec<Arg>) -> Kind {
    Kind::Call(Box::new(Call { callee, args, type_argument: None }))
}

pub fn positional(value: Expr) -> Arg {
    Arg { name: None, value }
}

pub fn assignment(target: Expr, value: Expr) -> Assign {
    Assign { target, value, op: None, annotation: None, declares: false }
}

pub fn nothing(span: Span) -> Expr {
    Expr::new(Kind::Block(Vec::new()), span)
}

/// An operator that both languages spell alike, or that only one of them has.
pub fn operation(symbol: &str, left: Expr, right: Expr) -> Kind {
    let span = left.span.to(right.span);
    let negated = |op, left, right| Kind::Not(Box::new(Expr::new(binary(op, left, right), span)));
    match symbol {
        "!=" | "<>" | "is not" => negated(Op::Eq, left, right),
        "not in" => negated(Op::In, left, right),
        _ => binary(operator(symbol), left, right),
    }
}

pub fn operator(symbol: &str) -> Op {
    match symbol {
        "+" => Op::Add,
        "-" => Op::Sub,
        "*" => Op::Mul,
        "/" => Op::Div,
        "//" => Op::FloorDiv,
        "%" => Op::Mod,
        "&" => Op::BitAnd,
        "|" => Op::BitOr,
        "and" | "&&" => Op::And,
        "or" | "||" => Op::Or,
        "==" | "is" => Op::Eq,
        "<" => Op::Less,
        "<=" => Op::LessEq,
        ">" => Op::Greater,
        ">=" => Op::GreaterEq,
        "in" => Op::In,
        _ => Op::Arithmetic,
    }
}

pub fn integer(literal: &str) -> Kind {
    let digits = literal.replace('_', "").to_ascii_lowercase();
    let digits = digits.split(['u', 'i']).next().unwrap_or_default();
    let parsed = match digits.split_at_checked(2) {
        Some(("0x", rest)) => i64::from_str_radix(rest, 16),
        Some(("0o", rest)) => i64::from_str_radix(rest, 8),
        Some(("0b", rest)) => i64::from_str_radix(rest, 2),
        _ => digits.parse(),
    };
    parsed.map_or(Kind::Number, Kind::Int)
}

pub fn negative(operand: Expr) -> Kind {
    match operand.kind {
        Kind::Int(number) => Kind::Int(-number),
        _ => Kind::Convert(super::model::Conversion::Number, Box::new(operand)),
    }
}
