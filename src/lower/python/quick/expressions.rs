//! Expressions.

use std::rc::Rc;

use super::Parser;
use super::tokens::Class;
use crate::lower::model::{Arg, Conversion, Expr, Function, Kind, Loop};
use crate::lower::python::forms;
use crate::lower::tree::{assignment, call, integer, negative, operation, positional};

/// How tightly operators bind, where that is needed by name.
const OR: u8 = 1;
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 11;

impl Parser<'_> {
    /// One expression, or a tuple without brackets.
    pub(super) fn expressions(&mut self) -> Option<Expr> {
        self.tuple_of(Self::expression)
    }

    /// What stands between `for` and `in`.
    pub(super) fn loop_target(&mut self) -> Option<Expr> {
        self.tuple_of(|this| this.operators(COMPARISON + 1)).filter(|_| self.eat("in"))
    }

    fn tuple_of(&mut self, read: fn(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let (start, first) = (self.start(), read(self)?);
        if self.word(0) != "," {
            return Some(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !matches!(self.word(0), "" | "=" | "in" | ")" | ":" | ";") {
            items.push(read(self)?);
        }
        Some(self.expr(Kind::List(items), start))
    }

    pub(super) fn expression(&mut self) -> Option<Expr> {
        self.nested(|this| {
            let start = this.start();
            let kind = match (this.word(0), this.word(1)) {
                ("lambda", _) => this.lambda(start)?,
                ("yield", next) => {
                    this.take();
                    let value = match next {
                        "" | ")" => this.expr(Kind::None, start),
                        "from" => this
                            .after("from", Self::expression)?
                            .map(|all| this.expr(Kind::Spread(Box::new(all)), start))?,
                        _ => this.expressions()?,
                    };
                    call(this.expr(Kind::Name("yield".into()), start), vec![positional(value)])
                }
                (_, ":=") => {
                    let target = this.atom()?;
                    Kind::Assign(Box::new(assignment(target, this.after(":=", Self::expression)??)))
                }
                _ => {
                    let then = this.operators(OR)?;
                    let Some(condition) = this.after("if", |this| this.operators(OR))? else { return Some(then) };
                    Kind::If(Box::new([condition, then, this.after("else", Self::expression)??]))
                }
            };
            Some(this.expr(kind, start))
        })
    }

    fn lambda(&mut self, start: usize) -> Option<Kind> {
        self.take();
        let params = self.listed(":", |this| this.parameter(false))?.into_iter().flatten().collect();
        let (body, span) = (self.expression()?, self.span(start));
        Some(Kind::Function(Rc::new(Function {
            name: "".into(),
            span,
            params,
            decorators: Vec::new(),
            returns: None,
            body,
            public: true,
        })))
    }

    fn infix(&self) -> Option<(&'static str, u8)> {
        const LEVELS: [(&str, u8); 23] = [
            ("or", OR),
            ("and", 2),
            ("==", 4),
            ("!=", 4),
            ("<", 4),
            ("<=", 4),
            (">", 4),
            (">=", 4),
            ("in", 4),
            ("is", 4),
            ("|", 5),
            ("^", 6),
            ("&", 7),
            ("<<", 8),
            (">>", 8),
            ("+", 9),
            ("-", 9),
            ("*", 10),
            ("/", 10),
            ("//", 10),
            ("%", 10),
            ("@", 10),
            ("**", 12),
        ];
        match self.word(0) {
            "" | ")" | "," | ":" | "]" | "=" => None,
            "not" if self.word(1) == "in" => Some(("not in", COMPARISON)),
            "is" if self.word(1) == "not" => Some(("is not", COMPARISON)),
            word => LEVELS.into_iter().find(|(symbol, _)| *symbol == word),
        }
    }

    /// An expression of the operators that bind at least as tightly as `lowest`.
    fn operators(&mut self, lowest: u8) -> Option<Expr> {
        let (start, outer) = (self.start(), self.depth);
        self.descend()?;
        let mut left = self.operand()?;
        while let Some((symbol, level)) = self.infix().filter(|(_, level)| *level >= lowest) {
            self.descend()?;
            let kind = if level == COMPARISON {
                let (mut operands, mut symbols) = (vec![left], Vec::new());
                while let Some((symbol, COMPARISON)) = self.infix() {
                    for _ in symbol.split(' ') {
                        self.take();
                    }
                    symbols.push(symbol);
                    operands.push(self.operators(COMPARISON + 1)?);
                }
                forms::comparison(operands, &symbols, self.span(start))
            } else {
                self.take();
                operation(symbol, left, self.operators(if symbol == "**" { SIGN } else { level + 1 })?)
            };
            left = self.expr(kind, start);
        }
        self.depth = outer;
        Some(left)
    }

    fn operand(&mut self) -> Option<Expr> {
        let start = self.start();
        if !matches!(self.word(0), "not" | "-" | "+" | "~" | "*" | "await") {
            return self.primary();
        }
        let kind = match self.take() {
            "await" => return self.primary(),
            "not" => Kind::Not(Box::new(self.operators(NOT)?)),
            "-" => negative(self.operators(SIGN)?),
            "*" => Kind::Spread(Box::new(self.operators(COMPARISON + 1)?)),
            _ => Kind::Convert(Conversion::Number, Box::new(self.operators(SIGN)?)),
        };
        Some(self.expr(kind, start))
    }

    fn primary(&mut self) -> Option<Expr> {
        let (start, mut value) = (self.start(), self.atom()?);
        loop {
            let open = self.start();
            let kind = match self.word(0) {
                "." => Kind::Attr(Box::new(value), self.after(".", Self::name)??.into()),
                "(" => call(value, self.after("(", |this| this.arguments(open))??),
                "[" => self.after("[", |this| this.subscript(value, start))??,
                _ => return Some(value),
            };
            self.descend()?;
            value = self.expr(kind, start);
        }
    }

    fn arguments(&mut self, open: usize) -> Option<Vec<Arg>> {
        if self.eat(")") {
            return Some(Vec::new());
        }
        let first = self.argument()?;
        if self.is_at_comprehension() {
            return Some(vec![positional(self.comprehension(first.value, open, ")")?)]);
        }
        self.rest_of_list(first, ")", Self::argument)
    }

    fn rest_of_list<T>(&mut self, first: T, close: &str, read: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut all =
            if self.eat(",") { self.listed(close, read)? } else { self.expect(close).map(|()| Vec::new())? };
        all.insert(0, first);
        Some(all)
    }

    pub(super) fn argument(&mut self) -> Option<Arg> {
        let start = self.start();
        let name = match (self.word(0), self.word(1)) {
            ("**", _) => Some(self.take()),
            ("*", _) => {
                let all = self.after("*", Self::expression)??;
                return Some(positional(self.expr(Kind::Spread(Box::new(all)), start)));
            }
            (_, "=") => Some(self.name().filter(|_| self.eat("="))?),
            _ => None,
        };
        Some(Arg { name: name.map(Into::into), value: self.expression()? })
    }

    fn subscript(&mut self, value: Expr, start: usize) -> Option<Kind> {
        let bound =
            |this: &mut Self| if matches!(this.word(0), ":" | "]") { Some(None) } else { this.expression().map(Some) };
        let first = bound(self)?;
        if self.eat(":") {
            let (to, step) = (bound(self)?, self.after(":", bound)?.flatten());
            self.expect("]")?;
            let [from, to, step] = [first, to, step].map(|bound| bound.unwrap_or_else(|| self.expr(Kind::None, start)));
            return Some(Kind::Slice(Box::new([value, from, to, step])));
        }
        let mut keys = self.rest_of_list(first?, "]", Self::expression)?;
        let key = if keys.len() == 1 { keys.pop()? } else { self.expr(Kind::List(keys), start) };
        Some(Kind::Index(Box::new(value), Box::new(key)))
    }

    fn atom(&mut self) -> Option<Expr> {
        let token = self.peek();
        let start = token.span.start;
        if token.class == Class::Text {
            return self.string();
        }
        let kind = match (token.class, self.take()) {
            (Class::Name, name) => Kind::Name(name.into()),
            (Class::Number, digits) => integer(digits),
            (_, "True") => Kind::Bool(true),
            (_, "False") => Kind::Bool(false),
            (_, "None" | "...") => Kind::None,
            (_, "{") => return self.braces(start),
            (_, open @ ("(" | "[")) => {
                let close = if open == "(" { ")" } else { "]" };
                let Some(first) = (if self.eat(close) { None } else { Some(self.expression()?) }) else {
                    return Some(self.expr(Kind::List(Vec::new()), start));
                };
                return if open == "(" && self.eat(")") { Some(first) } else { self.collection(first, start, close) };
            }
            _ => return None,
        };
        Some(self.expr(kind, start))
    }

    fn collection(&mut self, first: Expr, start: usize, close: &str) -> Option<Expr> {
        if self.is_at_comprehension() {
            return self.comprehension(first, start, close);
        }
        let items = self.rest_of_list(first, close, Self::expression)?;
        Some(self.expr(Kind::List(items), start))
    }

    fn braces(&mut self, start: usize) -> Option<Expr> {
        let entries = if matches!(self.word(0), "}" | "**") {
            self.listed("}", Self::entry)?
        } else {
            let (key_start, key) = (self.start(), self.expression()?);
            let Some(value) = self.after(":", Self::expression)? else { return self.collection(key, start, "}") };
            if self.is_at_comprehension() {
                let pairs = self.comprehension(self.expr(Kind::List(vec![key, value]), key_start), start, "}")?;
                return Some(
                    self.expr(call(self.expr(Kind::Name("dict".into()), start), vec![positional(pairs)]), start),
                );
            }
            self.rest_of_list((key, value), "}", Self::entry)?
        };
        Some(self.expr(Kind::Map(entries), start))
    }

    fn entry(&mut self) -> Option<(Expr, Expr)> {
        let start = self.start();
        Some(match self.after("**", Self::expression)? {
            Some(all) => (self.expr(Kind::Spread(Box::new(all)), start), self.expr(Kind::None, start)),
            None => (self.expression()?, self.after(":", Self::expression)??),
        })
    }

    fn is_at_comprehension(&self) -> bool {
        matches!(self.word(0), "for" | "async")
    }

    fn comprehension(&mut self, mut body: Expr, start: usize, close: &str) -> Option<Expr> {
        let mut clauses = Vec::new();
        while !self.eat(close) {
            self.descend()?;
            let clause_start = self.start();
            self.eat("async");
            let binding = self.after("for", Self::loop_target)?;
            (binding.is_some() || self.eat("if")).then_some(())?;
            clauses.push((binding, self.operators(OR)?, self.span(clause_start)));
        }
        for (at, (binding, head, clause)) in clauses.into_iter().enumerate().rev() {
            let kind = match binding {
                None => Kind::If(Box::new([head, body, Expr::new(Kind::Continue, clause)])),
                Some(_) => {
                    let each = Kind::Loop(Box::new(Loop { binding, head, body, collects: true }));
                    if at == 0 { each } else { Kind::Spread(Box::new(self.expr(each, start))) }
                }
            };
            body = self.expr(kind, start);
        }
        Some(body)
    }
}
