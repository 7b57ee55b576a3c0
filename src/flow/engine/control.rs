//! Blocks, branches, loops and exceptions.

use super::Engine;
use super::guards::{facts_about, lifted, of_whole};
use super::state::{Jumps, State};
use crate::flow::events::What;
use crate::flow::safety::{Facts, Safe, Test};
use crate::flow::value::{Item, List, Marks, Opaque, Value};
use crate::lower::model::{Arm, Expr, Kind, Loop, Op, Try};
use crate::parse::syntax::deeper;
use crate::source::Span;

/// A loop over a list that is this short is run once for each item.
const MOST_UNROLLED: usize = 8;

/// The two ways on from a condition.
pub struct Fork {
    pub value: Value,
    pub holds: State,
    pub fails: State,
}

/// What the truth of a value proves.
pub fn test_of(value: &Value) -> Test {
    match value {
        Value::Opaque(opaque) => opaque.test.as_deref().cloned().unwrap_or_else(|| {
            // What is false is empty, and a request that is false is no less a request.
            Test::proving(facts_about(value, if opaque.is(Marks::CARRIER) { Safe::NONE } else { Safe::ALL })).negated()
        }),
        Value::OneOf(options) => {
            let side = |truth: bool, of: fn(Test) -> Facts| {
                let possible = options.iter().filter(|option| option.truth() != Some(!truth));
                possible.map(|option| of(test_of(option))).reduce(|a, b| a.or(&b)).unwrap_or_default()
            };
            Test { holds: side(true, |test| test.holds), fails: side(false, |test| test.fails) }
        }
        _ => Test::default(),
    }
}

pub fn is_answer(value: &Value) -> bool {
    let is_one =
        |o: &Value| matches!(o, Value::Bool(_) | Value::None) || o.opaque().is_some_and(|o| o.is(Marks::ANSWER));
    value.options().iter().all(is_one)
}

impl Engine<'_> {
    pub(super) fn block(&mut self, statements: &[Expr]) -> Value {
        let mut value = Value::None;
        for statement in statements {
            self.may_raise();
            if !self.state.live && self.takes_stock && self.is_at_root() {
                self.state = State::default();
                self.eval(statement);
                self.state = State::dead();
            }
            value = self.eval(statement);
        }
        value
    }

    pub(super) fn scoped(&mut self, statements: &[Expr]) -> Value {
        let outer = self.state.variables.len();
        if !self.is_rust() {
            return self.block(statements);
        }
        // Rust's items can be used above the place where they stand.
        let is_item = |statement: &&Expr| matches!(statement.kind, Kind::Import(_) | Kind::Class(_));
        statements.iter().skip(1).filter(is_item).for_each(|item| drop(self.quietly(|this| this.eval(item))));
        let value = self.block(statements);
        self.state.variables.truncate(outer);
        if matches!(statements.last(), None | Some(Expr { kind: Kind::Assign(_), .. })) {
            Value::list([])
        } else {
            value
        }
    }

    pub(super) fn fork(&mut self, condition: &Expr) -> Fork {
        deeper(|| match &condition.kind {
            Kind::Not(inner) => {
                let inner = self.fork(inner);
                Fork { value: Value::Bool(true), holds: inner.fails, fails: inner.holds }
            }
            Kind::Binary(Op::And, left, right) => {
                let left = self.fork(left);
                self.state = left.holds;
                let right = self.fork(right);
                let value = if right.holds.live { right.value } else { Value::Bool(false) };
                Fork { value, holds: right.holds, fails: self.join(left.fails, right.fails) }
            }
            Kind::Binary(Op::Or, left, right) => {
                let left = self.fork(left);
                let is_true = |option: &&Value| left.holds.live && option.truth() != Some(false);
                let kept = Value::any_of(left.value.options().iter().filter(is_true).cloned());
                self.state = left.fails;
                let right = self.fork(right);
                Fork { value: kept.or(&right.value), holds: self.join(left.holds, right.holds), fails: right.fails }
            }
            Kind::Matches(subject, pattern) => {
                let value = self.eval(subject);
                self.fit(pattern, &value, condition.span)
            }
            _ => {
                let value = self.eval(condition);
                self.split(value)
            }
        })
    }

    pub(super) fn split(&mut self, value: Value) -> Fork {
        let (state, test) = (self.take_state(), test_of(&value));
        let (holds, fails) = match value.truth().filter(|_| !(self.takes_stock && self.is_at_root())) {
            Some(true) => (state.assuming(&test.holds), State::dead()),
            Some(false) => (State::dead(), state.assuming(&test.fails)),
            None => (state.clone().assuming(&test.holds), state.assuming(&test.fails)),
        };
        Fork { value, holds, fails }
    }

    /// `and`, `or`, `not` and a pattern test, where their value is used.
    pub(super) fn logic(&mut self, expr: &Expr) -> Value {
        let Fork { value, holds, fails } = self.fork(expr);
        let value = match (holds.live, fails.live) {
            _ if !is_answer(&value) => value,
            (true, true) => Opaque::answer(Test { holds: holds.facts.clone(), fails: fails.facts.clone() }).into(),
            (truth, _) => Value::Bool(truth),
        };
        let may_be_false = matches!(expr.kind, Kind::Binary(Op::And, ..)) && fails.live && value.truth() == Some(true);
        self.state = self.join(holds, fails);
        if may_be_false { value.or(&Value::None) } else { value }
    }

    pub(super) fn branch(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Value {
        let fork = self.fork(condition);
        let outcomes = vec![self.arm(fork.holds, then), self.arm(fork.fails, otherwise)];
        self.merge(outcomes)
    }

    fn arm(&mut self, state: State, body: &Expr) -> (Value, State) {
        self.state = state;
        (self.eval(body), self.take_state())
    }

    /// Goes on from all of these ends, with the value of any. A truth value keeps what led to it.
    pub(super) fn merge(&mut self, mut outcomes: Vec<(Value, State)>) -> Value {
        outcomes.retain(|(_, state)| state.live);
        let is_unit = |value: &Value| self.is_rust() && matches!(value, Value::List(list) if list.items.is_empty());
        let side = |truth: bool| {
            let is_possible = |value: &Value| if is_unit(value) { truth } else { value.truth() != Some(!truth) };
            let facts = outcomes.iter().filter(|(value, _)| is_possible(value)).map(|(value, state)| {
                let test = test_of(value);
                state.facts.clone().and(if truth { &test.holds } else { &test.fails })
            });
            facts.reduce(|a, b| a.or(&b))
        };
        let are_answers = outcomes.len() > 1 && outcomes.iter().all(|(value, _)| is_answer(value) || is_unit(value));
        let value = match are_answers.then(|| side(true).zip(side(false))).flatten() {
            Some((holds, fails)) => Opaque::answer(Test { holds, fails }).into(),
            None if outcomes.len() == 1 => outcomes[0].0.clone(),
            None => Value::any_of(outcomes.iter().map(|(value, state)| value.clone().refined(&state.facts))),
        };
        self.state = State::dead();
        outcomes.into_iter().for_each(|(_, state)| self.also(state));
        value
    }

    pub(super) fn select(&mut self, subject: &Expr, arms: &[Arm]) -> Value {
        let value = self.eval(subject);
        let (mut outcomes, outer) = (Vec::new(), self.state.variables.len());
        for arm in arms {
            let mut fork = self.fit(&arm.pattern, &value, arm.pattern.span);
            if let Some(guard) = &arm.guard {
                self.state = fork.holds;
                let guard = self.fork(guard);
                fork = Fork { fails: self.join(fork.fails, guard.fails), ..guard };
            }
            outcomes.push(self.arm(fork.holds, &arm.body));
            self.state = fork.fails;
        }
        if self.is_rust() && outcomes.iter().any(|(_, state)| state.live) {
            outcomes.iter_mut().for_each(|(_, state)| state.variables.truncate(outer));
        } else {
            outcomes.push((Value::None, self.take_state()));
        }
        self.merge(outcomes)
    }

    pub(super) fn repeat(&mut self, each: &Loop) -> Value {
        let whole = each.binding.as_ref().map(|_| self.eval(&each.head));
        let before = each.collects.then(|| self.state.variables.clone());
        self.frame.loops.push(Jumps { broken: State::dead(), continued: State::dead() });
        let nesting = self.frame.loops.len();
        let mut made = Vec::new();
        match &whole {
            Some(Value::List(list))
                if list.is_exact() && (1..=MOST_UNROLLED).contains(&list.items.len()) && nesting <= 2 =>
            {
                list.items.iter().for_each(|item| made.extend(self.turn(each, Some(&item.value))));
            }
            _ => made = self.settle(each, whole.as_ref(), 4 >> (nesting - 1).min(2)),
        }
        if let Some(jumps) = self.frame.loops.pop() {
            self.also(jumps.broken);
        }
        let Some(before) = before else {
            return if matches!(each.head.kind, Kind::Bool(true)) {
                self.unknown(each.head.span)
            } else {
                Value::list([])
            };
        };
        self.state.variables = before;
        List::default().with(made)
    }

    /// Runs the body until no variable gets less safe, or `passes` are used up.
    fn settle(&mut self, each: &Loop, whole: Option<&Value>, passes: usize) -> Vec<Item> {
        let mut element = whole.map(|whole| self.element_of(whole));
        if element.as_ref().is_some_and(|element| element.options().is_empty()) {
            // Code out of sight may have filled a list that looks empty.
            element = Some(self.unknown(each.head.span));
        }
        let (mut made, mut proved) = (Vec::new(), Safe::NONE);
        for _ in 0..passes {
            let entry = self.state.clone();
            made = self.turn(each, element.as_ref());
            let id = element.as_ref().and_then(Value::opaque).map(|element| element.id);
            proved = id.filter(|_| self.state.live).map_or(Safe::NONE, |id| self.state.facts.about(id));
            // A list of constants is not empty, so what its turns prove stays proved.
            let kept = (self.state.live
                && whole.is_some_and(|whole| whole.is_constant() && !whole.constant_text().is_empty()))
            .then(|| self.state.facts.clone());
            self.also(entry.clone());
            self.state.facts = kept.unwrap_or_else(|| self.state.facts.clone());
            self.forget_counters(&entry);
            if each.collects || !self.state.is_less_safe_than(&entry) {
                break;
            }
        }
        let Some(whole) = whole else {
            // The model has no form for some ways out, such as a `break` with a label, so no loop is taken as endless.
            let turning = self.state.clone();
            let ended = self.quietly(|this| this.fork(&each.head)).fails;
            self.state =
                if ended.live || self.frame.loops.last().is_some_and(|jumps| jumps.broken.live) && !self.is_rust() {
                    ended
                } else {
                    turning
                };
            return Vec::new();
        };
        // What every turn proves of its item holds for the whole.
        if !each.collects {
            self.state.facts = facts_about(whole, of_whole(proved)).and(&self.state.facts);
        }
        let element = element.unwrap_or(Value::None);
        made.into_iter().map(|item| Item::many(lifted(&item.value, &element, whole))).collect()
    }

    /// A number that a loop changes may be any number.
    fn forget_counters(&mut self, entry: &State) {
        for ((_, now), (_, before)) in self.state.variables.iter_mut().zip(&entry.variables) {
            if now.options().iter().all(|option| matches!(option, Value::Int(_))) && !now.is_same(before) {
                *now = Value::harmless();
            }
        }
    }

    fn turn(&mut self, each: &Loop, element: Option<&Value>) -> Vec<Item> {
        let outer = self.state.variables.len();
        match each.binding.as_ref().zip(element) {
            Some((pattern, element)) => self.bind(pattern, element.clone(), self.is_rust()),
            None => {
                let fork = self.fork(&each.head);
                self.state = fork.fails;
                self.jump(true);
                self.state = fork.holds;
            }
        }
        let mut made = if each.collects { self.items([&each.body]) } else { Vec::new() };
        if !each.collects {
            self.eval(&each.body);
        }
        made.retain(|_| self.state.live);
        if let Some(jumps) = self.frame.loops.last_mut() {
            let continued = std::mem::replace(&mut jumps.continued, State::dead());
            made.iter_mut().for_each(|item| item.many |= continued.live);
            self.also(continued);
        }
        if self.is_rust() {
            self.state.variables.truncate(outer);
        }
        made
    }

    pub(super) fn jump(&mut self, breaks: bool) -> Value {
        let state = self.take_state();
        if let Some(mut jumps) = self.frame.loops.pop() {
            let target = if breaks { &mut jumps.broken } else { &mut jumps.continued };
            *target = self.join(std::mem::replace(target, State::dead()), state);
            self.frame.loops.push(jumps);
        }
        Value::never()
    }

    pub(super) fn attempt(&mut self, attempt: &Try) -> Value {
        let outer = self.frame.raised.replace(self.state.clone());
        self.eval(&attempt.body);
        let raised = std::mem::replace(&mut self.frame.raised, outer).unwrap_or_else(State::dead);
        attempt.otherwise.iter().for_each(|otherwise| drop(self.eval(otherwise)));
        for handler in &attempt.handlers {
            let others = std::mem::replace(&mut self.state, raised.clone());
            if let Some(name) = &handler.binding {
                self.state.set(name, self.unknown(handler.span));
            }
            self.eval(&handler.body);
            self.also(others);
        }
        if let Some(finally) = &attempt.finally {
            let normal = std::mem::replace(&mut self.state, raised);
            // Run twice, nested `finally` blocks would double the work at each level.
            if !normal.live || self.steps < super::FOLLOW_STEPS {
                self.eval(finally);
            }
            self.state = normal;
            self.eval(finally);
        }
        Value::None
    }

    fn may_raise(&mut self) {
        if let Some(raised) = self.frame.raised.take() {
            self.frame.raised = Some(self.join(raised, self.state.clone()));
        }
    }

    pub(super) fn raise(&mut self) -> Value {
        self.may_raise();
        self.state = State::dead();
        Value::never()
    }

    pub(super) fn leave(&mut self, value: Value, span: Span) -> Value {
        if self.is_at_root() {
            self.emit(span, What::Return(value.clone()));
        }
        if self.frame.answers_in_html {
            self.send_page(&value, span);
        }
        let value = match value {
            Value::Int(status) if self.is_shell() => Value::Bool(status == 0),
            _ if self.is_shell() && !matches!(value, Value::Opaque(_) | Value::Bool(_)) => Value::harmless(),
            _ => value,
        };
        let state = self.take_state();
        self.frame.exits.push((value, state));
        Value::never()
    }
}
