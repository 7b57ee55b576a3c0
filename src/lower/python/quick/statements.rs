//! Statements and definitions.

use std::rc::Rc;

use super::Parser;
use super::tokens::Class;
use crate::lower::model::{self, Assign, Expr, Function, Handler, Kind, Loop, Param, Try};
use crate::lower::python::forms;
use crate::lower::tree::{assignment, nothing, operator};
use crate::source::Span;

impl Parser<'_> {
    /// Reads the statements that start in this column.
    pub(super) fn statements(&mut self, column: usize, code: &mut Vec<Expr>) -> Option<()> {
        while self.peek().class != Class::End && self.peek().column >= column {
            (self.peek().column == column).then_some(())?;
            match self.word(0) {
                "if" | "for" | "while" | "try" | "with" | "def" | "class" | "async" | "@" => {
                    let start = self.start();
                    let kind = self.nested(|this| this.compound(column, Vec::new()))?;
                    code.push(self.expr(kind, start));
                }
                _ => self.line(code)?,
            }
        }
        Some(())
    }

    fn line(&mut self, code: &mut Vec<Expr>) -> Option<()> {
        code.push(self.simple()?);
        while self.eat(";") && self.peek().class != Class::LineEnd {
            code.push(self.simple()?);
        }
        self.line_end()
    }

    fn line_end(&mut self) -> Option<()> {
        (self.peek().class == Class::LineEnd).then(|| self.at += 1)
    }

    /// The colon, and the body of a statement in `column`.
    fn body(&mut self, column: usize) -> Option<Expr> {
        self.expect(":")?;
        let (mut code, is_indented) = (Vec::new(), self.line_end().is_some());
        let first = self.peek();
        match is_indented {
            true if first.column > column => self.statements(first.column, &mut code)?,
            true if self.is_header => {}
            true => return None,
            false => self.line(&mut code)?,
        }
        Some(self.expr(Kind::Block(code), first.span.start.min(self.end)))
    }

    /// The body of an `else` or its kin, if one belongs to the statement in `column`.
    fn clause(&mut self, word: &str, column: usize) -> Option<Option<Expr>> {
        if self.peek().column == column { self.after(word, |this| this.body(column)) } else { Some(None) }
    }

    fn compound(&mut self, column: usize, mut decorators: Vec<Expr>) -> Option<Kind> {
        while self.eat("@") {
            decorators.push(self.expression()?);
            self.line_end()?;
        }
        let start = self.start();
        self.eat("async");
        match self.take() {
            "def" => self.function(start, column, decorators),
            "class" => {
                let name = self.name()?.into();
                let bases = self.after("(", |this| this.listed(")", Self::base))?.unwrap_or_default();
                let Kind::Block(body) = self.body(column)?.kind else { return None };
                Some(Kind::Class(Rc::new(model::Class { name, bases, body, is_namespace: false })))
            }
            "if" => self.conditional(column),
            keyword @ ("for" | "while") => {
                let binding = if keyword == "for" { Some(self.loop_target()?) } else { None };
                let head = if binding.is_some() { self.expressions()? } else { self.expression()? };
                let repeated = Kind::Loop(Box::new(Loop { binding, head, body: self.body(column)?, collects: false }));
                let otherwise = self.clause("else", column)?;
                Some(forms::loop_with_else(repeated, otherwise, self.span(start)))
            }
            "try" => self.attempt(column),
            "with" if self.word(0) != "(" => {
                let mut steps = vec![self.entered()?];
                while self.eat(",") {
                    steps.push(self.entered()?);
                }
                steps.push(self.body(column)?);
                Some(Kind::Block(steps))
            }
            _ => None,
        }
    }

    fn base(&mut self) -> Option<Expr> {
        let start = self.start();
        let argument = self.argument()?;
        let Some(name) = argument.name else { return Some(argument.value) };
        let keyword = Expr::new(Kind::Name(name.clone()), Span::new(start, start + name.len()));
        (&*name != "**").then(|| self.expr(Kind::Other(vec![keyword, argument.value]), start))
    }

    fn conditional(&mut self, column: usize) -> Option<Kind> {
        self.descend()?;
        let (condition, then, start) = (self.expression()?, self.body(column)?, self.start());
        let otherwise = if self.peek().column == column && self.eat("elif") {
            let rest = self.conditional(column)?;
            self.expr(rest, start)
        } else {
            self.clause("else", column)?.unwrap_or_else(|| nothing(self.span(self.end)))
        };
        Some(Kind::If(Box::new([condition, then, otherwise])))
    }

    fn attempt(&mut self, column: usize) -> Option<Kind> {
        let (body, mut handlers) = (self.body(column)?, Vec::new());
        while self.peek().column == column && self.word(0) == "except" && self.word(1) != "*" {
            let start = self.start();
            self.take();
            let catches = if self.word(0) == ":" { None } else { Some(self.expression()?) };
            let (binding, body) = (self.after("as", Self::name)?.map(Into::into), self.body(column)?);
            handlers.push(Handler { span: self.span(start), catches, binding, body });
        }
        let (otherwise, finally) = (self.clause("else", column)?, self.clause("finally", column)?);
        (!handlers.is_empty() || finally.is_some())
            .then(|| Kind::Try(Box::new(Try { body, handlers, otherwise, finally })))
    }

    fn entered(&mut self) -> Option<Expr> {
        let (start, value) = (self.start(), self.expression()?);
        Some(match self.after("as", Self::expression)? {
            // tree-sitter binds `as` to the last branch of a conditional.
            Some(_) if matches!(value.kind, Kind::If(_) | Kind::Binary(..)) => return None,
            Some(target) => self.expr(Kind::Assign(Box::new(assignment(target, value))), start),
            None => value,
        })
    }

    fn function(&mut self, start: usize, column: usize, decorators: Vec<Expr>) -> Option<Kind> {
        let name = self.name()?;
        self.expect("(")?;
        let params = self.listed(")", |this| this.parameter(true))?.into_iter().flatten().collect();
        let (returns, body) = (self.after("->", Self::expression)?, self.body(column)?);
        let (span, public) = (self.span(start), forms::is_public(name));
        Some(Kind::Function(Rc::new(Function { name: name.into(), span, params, decorators, returns, body, public })))
    }

    /// Gives no parameter for a bare `*` or `/`.
    pub(super) fn parameter(&mut self, is_typed: bool) -> Option<Option<Param>> {
        if matches!((self.word(0), self.word(1)), ("/", _) | ("*", ",")) {
            self.take();
            return Some(None);
        }
        let start = self.start();
        let stars = if self.word(0).starts_with('*') { self.take().len() } else { 0 };
        let (name_start, name) = (self.start(), self.name()?);
        let spread = |inner, _| self.expr(Kind::Spread(Box::new(inner)), start);
        let pattern = (0..stars).fold(self.expr(Kind::Name(name.into()), name_start), spread);
        let annotation = if is_typed { self.after(":", Self::expression)? } else { None };
        Some(Some(Param { pattern, annotation, default: self.after("=", Self::expression)? }))
    }

    fn simple(&mut self) -> Option<Expr> {
        let start = self.start();
        let is_bare = self.word(1) == ";" || self.tokens.get(self.at + 1)?.class == Class::LineEnd;
        let kind = match self.word(0) {
            "pass" | "break" | "continue" | "return" | "raise" | "assert" | "del" | "global" | "nonlocal"
            | "import" | "from" => self.take(),
            // Python 2's statements, and Python 3.12's.
            "print" | "exec" | "type" | "match" if !matches!(self.word(1), "(" | "." | "=") => return None,
            _ => return self.nested(Self::assignment),
        };
        let kind = match kind {
            "pass" => Kind::Block(Vec::new()),
            "break" => Kind::Break,
            "continue" => Kind::Continue,
            "return" => {
                Kind::Return(Box::new(if is_bare { self.expr(Kind::None, start) } else { self.expressions()? }))
            }
            "raise" => {
                let error = if is_bare { None } else { Some(self.expressions()?) };
                let parts = error.into_iter().chain(self.after("from", Self::expression)?).collect();
                Kind::Raise(Box::new(self.expr(Kind::Other(parts), start)))
            }
            "assert" => {
                let (condition, message) = (self.expression()?, self.after(",", Self::expression)?);
                forms::assertion(condition, Vec::from_iter(message), self.span(start))
            }
            "del" => Kind::Other(vec![self.expressions()?]),
            "global" | "nonlocal" => Kind::Global(self.separated(|this| this.name().map(Into::into))?),
            keyword => self.import(keyword == "from")?,
        };
        Some(self.expr(kind, start))
    }

    fn separated<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut parts = vec![read(self)?];
        while self.eat(",") {
            parts.push(read(self)?);
        }
        Some(parts)
    }

    fn import(&mut self, has_package: bool) -> Option<Kind> {
        let path = |this: &mut Self| {
            let mut path = String::new();
            while this.word(0).starts_with('.')
                || (this.peek().class == Class::Name && (path.is_empty() || path.ends_with('.')))
            {
                path.push_str(this.take());
            }
            Some(path).filter(|path| !path.is_empty() && path != "__future__")
        };
        let package = if has_package { Some(path(self).filter(|_| self.eat("import"))?) } else { None };
        let one = |this: &mut Self| {
            let name = if this.eat("*") { "*".to_owned() } else { path(this)? };
            Some(forms::import(package.as_deref(), &name, this.after("as", Self::name)?.unwrap_or_default()))
        };
        Some(Kind::Import(if self.eat("(") { self.listed(")", one)? } else { self.separated(one)? }))
    }

    /// An assignment, or an expression alone.
    fn assignment(&mut self) -> Option<Expr> {
        let (start, target) = (self.start(), self.expressions()?);
        let annotation = self.after(":", Self::expression)?;
        let op =
            Some(self.word(0)).filter(|_| self.peek().class == Class::Mark).and_then(|mark| mark.strip_suffix('='));
        let value = match (op, &annotation) {
            (Some(_), _) => {
                self.take();
                self.nested(Self::assignment)?
            }
            (None, Some(_)) => self.expr(Kind::Other(Vec::new()), start),
            (None, None) => return Some(target),
        };
        let op = op.filter(|op| !op.is_empty()).map(operator);
        Some(self.expr(Kind::Assign(Box::new(Assign { op, annotation, ..assignment(target, value) })), start))
    }
}
