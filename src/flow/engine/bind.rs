//! Assignments, changes in place, and patterns.

use super::Engine;
use super::control::{Fork, test_of};
use super::state::State;
use crate::flow::events::{Invocation, What};
use crate::flow::home::Home;
use crate::flow::safety::{Danger, Facts, Safe, Test};
use crate::flow::value::{Argument, Entry, Item, Marks, Opaque, Value, mix};
use crate::lower::model::{Assign, Call, Conversion, Expr, Kind, Name, Op};
use crate::parse::syntax::deeper;
use crate::source::{Language, Span, brief};

/// The variables that hold a followed call's arguments as the caller has them start with this.
pub const ARGUMENT: char = '#';

impl Engine<'_> {
    pub(super) fn assign(&mut self, assign: &Assign, span: Span) -> Value {
        let mut value = self.eval(&assign.value);
        if let Some(op) = assign.op {
            let old = Argument::positional(self.eval(&assign.target), assign.target.span);
            value = match (&old.value, op) {
                (_, Op::Add) if self.is_shell() && !matches!(value, Value::List(_)) => {
                    Value::concat([&old.value, &value])
                }
                _ => self.binary(op, &old, &Argument::positional(value, assign.value.span), span),
            };
            if matches!(old.value, Value::List(_)) {
                self.change(&assign.target, value.clone());
                return value;
            }
        }
        if let Some(annotation) = &assign.annotation {
            value = self.typed(value, annotation);
        }
        if !self.state.live {
            return value;
        }
        let (place, home) = (self.place(span), self.frame.home.clone());
        let target = || home.module.source.slice(assign.target.span);
        let value = value.stepped(&place, &|| format!("it is stored in `{}`", brief(target())));
        self.store(&assign.target, value.clone(), assign.declares, span);
        value
    }

    pub(super) fn bind(&mut self, target: &Expr, value: Value, declares: bool) {
        self.store(target, value, declares, target.span);
    }

    fn store(&mut self, target: &Expr, value: Value, declares: bool, span: Span) {
        match &target.kind {
            Kind::Name(name) => {
                self.stored(name, None, &value, span);
                self.set_variable(name, value, declares);
            }
            Kind::Attr(owner_expr, name) => {
                let owner = self.eval(owner_expr);
                self.stored(name, Some(&owner), &value, span);
                let changed = self.with_member(&owner, name, value);
                self.change(owner_expr, changed);
            }
            Kind::Index(whole_expr, key) => {
                let whole = Argument::positional(self.eval(whole_expr), whole_expr.span);
                let key = Argument::positional(self.eval(key), key.span);
                let name = key.value.literal().map(Name::from);
                let name =
                    name.unwrap_or_else(|| format!("{}[]", whole_expr.last_name().map_or("", |name| name)).into());
                self.stored(&name, Some(&whole.value), &value, span);
                if let Some(api) = whole.value.api() {
                    let args = vec![key.clone(), Argument::positional(value.clone(), span)];
                    let name = format!("{api}.__setitem__").into();
                    self.check_sinks(&Invocation { name, receiver: Some(whole.clone()), args, span });
                }
                self.change(whole_expr, with_item(&whole.value, &key.value, value));
            }
            Kind::List(targets) => {
                for (target, part) in targets.iter().zip(unpacked(targets, &value)) {
                    self.store(target, part, declares, span);
                }
            }
            Kind::Spread(inner) | Kind::Convert(_, inner) => self.store(inner, value, declares, span),
            Kind::Call(_) | Kind::Record(_) | Kind::Binary(..) | Kind::Assign(_) => {
                let before = self.state.clone();
                let fork = self.fit(target, &value, span);
                self.state = if fork.holds.live { fork.holds } else { before };
            }
            _ => drop(self.eval(target)),
        }
    }

    pub(super) fn stored(&mut self, name: &Name, owner: Option<&Value>, value: &Value, span: Span) {
        if self.is_at_root() {
            let owner = owner.map(|owner| owner.api().unwrap_or("?").into());
            self.emit(span, What::Store { name: name.clone(), owner, value: value.clone() });
        }
    }

    pub(super) fn set_variable(&mut self, name: &Name, value: Value, declares: bool) {
        if self.is_shell() {
            self.script.note_store(name, &value, declares, self.frame.function.is_some());
        } else if self.frame.globals.contains(name) {
            self.share(&self.frame.home.file(), name, &value);
        }
        if declares && self.is_rust() {
            self.state.variables.push((name.clone(), value))
        } else {
            self.state.set(name, value)
        }
    }

    pub(super) fn with_member(&mut self, owner: &Value, name: &Name, value: Value) -> Value {
        owner.each(|owner| match owner {
            Value::Opaque(object) if !object.is(Marks::SYMBOL) => {
                if let Some(class) = &object.class {
                    self.share(class, name, &value);
                }
                object.with_field(name, value.clone())
            }
            Value::Class(class) => {
                self.share(class, name, &value);
                owner.clone()
            }
            _ => owner.clone(),
        })
    }

    /// The object that `place` names is now `new`, under all its names.
    pub(super) fn change(&mut self, place: &Expr, new: Value) {
        match &place.kind {
            Kind::Name(name) => {
                let Some(old) = self.state.get(name).cloned() else {
                    if !new.has(Marks::SYMBOL) || new.opaque().is_none() {
                        if self.frame.function.is_some() {
                            self.share(&self.frame.home.file(), name, &new);
                        }
                        self.set_variable(name, new, false);
                    }
                    return;
                };
                let has_aliases = self.language == Language::Python
                    && matches!(old, Value::List(_) | Value::Map(_) | Value::Opaque(_) | Value::OneOf(_));
                for (other, value) in &mut self.state.variables {
                    if (has_aliases || other.starts_with(ARGUMENT)) && value.is_same_object(&old) {
                        *value = new.clone();
                    }
                }
                self.set_variable(name, new, false);
            }
            Kind::Attr(owner_expr, name) if is_place(owner_expr) => {
                let owner = self.quietly(|this| this.eval(owner_expr));
                let changed = self.with_member(&owner, name, new);
                self.change(owner_expr, changed);
            }
            Kind::Index(whole_expr, key) if is_place(whole_expr) => {
                let (whole, key) = self.quietly(|this| (this.eval(whole_expr), this.eval(key)));
                self.change(whole_expr, with_item(&whole, &key, new));
            }
            Kind::Convert(Conversion::Borrowed, inner) => self.change(inner, new),
            // Each method of a builder gives the builder back.
            Kind::Call(call) if matches!(&new, Value::List(list) if list.builder.is_some()) => {
                if let Kind::Attr(receiver, method) = &call.callee.kind
                    && !matches!(&**method, "new" | "clone")
                {
                    deeper(|| self.change(receiver, new));
                }
            }
            _ => {}
        }
    }

    /// Tries a pattern, and binds its names on the side where it fits.
    pub(super) fn fit(&mut self, pattern: &Expr, value: &Value, span: Span) -> Fork {
        let is_capture = |name: &str| !(self.is_shell() || (self.is_rust() && name.starts_with(char::is_uppercase)));
        let decided = |holds, fails| Fork { value: Value::Bool(true), holds, fails };
        match &pattern.kind {
            Kind::Name(name) if is_capture(name) => {
                self.set_variable(name, value.clone(), true);
                decided(self.take_state(), State::dead())
            }
            Kind::Spread(inner) | Kind::Convert(Conversion::Borrowed, inner) => self.fit(inner, value, span),
            Kind::Assign(alias) => {
                self.bind(&alias.target, value.clone(), true);
                self.fit(&alias.value, value, span)
            }
            Kind::Binary(Op::Or, left, right) => deeper(|| {
                let left = self.fit(left, value, span);
                self.state = left.fails;
                let right = self.fit(right, value, span);
                decided(self.join(left.holds, right.holds), right.fails)
            }),
            Kind::Binary(Op::Range, from, to) => {
                let bound = |end: &Expr| end.as_str().and_then(|text| text.chars().next());
                let safe =
                    bound(from).zip(bound(to)).map_or(Safe::ALL, |(a, b)| Safe::lacking(|c| !(a..=b).contains(&c)));
                self.split(super::guards::proving(value, safe))
            }
            Kind::List(patterns) => {
                let is_sure = self.is_rust() && self.written(pattern.span).starts_with('(');
                let fails = if is_sure { State::dead() } else { self.state.clone() };
                self.fit_all(patterns.iter().zip(unpacked(patterns, value)).collect(), fails)
            }
            Kind::Call(call) | Kind::Record(call) => self.fit_variant(call, value),
            Kind::Other(parts) => {
                let part = super::operators::derived("part", value).into();
                let mut names = Vec::new();
                parts
                    .iter()
                    .for_each(|inner| inner.walk(&mut |e| names.extend(matches!(e.kind, Kind::Name(_)).then_some(e))));
                let fails = self.state.clone();
                names.into_iter().for_each(|name| self.bind(name, Value::clone(&part), true));
                decided(self.take_state(), fails)
            }
            Kind::Glob(_) | Kind::Format(_) if self.is_shell() => self.fit_glob(pattern, value, span),
            _ => {
                let expected = self.eval(pattern);
                let answer = self.equals(value, &expected, span);
                Fork { value: Value::Bool(true), ..self.split(answer) }
            }
        }
    }

    fn fit_all(&mut self, parts: Vec<(&Expr, Value)>, mut fails: State) -> Fork {
        for (pattern, value) in parts {
            let fork = deeper(|| self.fit(pattern, &value, pattern.span));
            fails = self.join(fails, fork.fails);
            self.state = fork.holds;
        }
        Fork { value: Value::Bool(true), holds: self.take_state(), fails }
    }

    /// `Some` and `Ok` are the value itself, and `Err` is `None`.
    fn fit_variant(&mut self, pattern: &Call, value: &Value) -> Fork {
        let variant = pattern.callee.last_name().map_or("", |name| name);
        let mut test = test_of(value);
        if value.opaque().is_none_or(|opaque| opaque.test.is_none()) {
            test.fails = Facts::default();
        }
        let inner = match variant {
            "Some" | "Ok" => Some(value.present()).filter(|present| !present.options().is_empty()),
            "Err" => {
                test = test.negated();
                Some(self.unknown(pattern.callee.span))
            }
            // A path's `Component::Normal` is neither `..` nor the root.
            "Normal" => {
                test = Test::proving(super::guards::facts_about(value, Safe::fit_for(Danger::Path)));
                Some(value.clone())
            }
            _ => {
                test = Test::default();
                Some(value.clone())
            }
        };
        let fails = self.state.clone().assuming(&test.fails);
        self.state = self.take_state().assuming(&test.holds);
        let inner = inner.unwrap_or_else(|| self.unknown(pattern.callee.span));
        let mut parts = Vec::new();
        for (position, arg) in pattern.args.iter().enumerate() {
            let part = match &arg.name {
                Some(name) => self.member(&inner, name, arg.value.span),
                None if pattern.args.len() == 1 => inner.clone(),
                None => self.index(
                    &inner,
                    &Argument::positional(Value::Int(position as i64), arg.value.span),
                    arg.value.span,
                ),
            };
            parts.push((&arg.value, part));
        }
        self.fit_all(parts, fails)
    }

    /// Notes a value that other functions can read, as `name` of a class or a file.
    fn share(&mut self, owner: &Home, name: &Name, value: &Value) {
        let id = mix(owner.id, name);
        self.round.stores.push((id, value.clone()));
        self.export(id, owner, name, value);
    }
}

fn is_place(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Attr(inner, _) | Kind::Index(inner, _) => deeper(|| is_place(inner)),
        kind => matches!(kind, Kind::Name(_)),
    }
}

/// The value for each of `targets`.
fn unpacked(targets: &[Expr], value: &Value) -> Vec<Value> {
    let rest = targets.iter().position(|target| matches!(target.kind, Kind::Spread(_)));
    let part = |at: usize, whole: &Value| {
        let index = if rest.is_some_and(|rest| at > rest) { at as i64 - targets.len() as i64 } else { at as i64 };
        match whole {
            _ if rest == Some(at) => Value::list_of_many(whole.element()),
            Value::List(list) => {
                list.position(index).map_or_else(|| whole.element(), |at| list.items[at].value.clone())
            }
            Value::Opaque(_) => whole.element().each(|item| match item {
                Value::Opaque(item) => Opaque { id: mix(item.id, index), ..(**item).clone() }.into(),
                _ => item.clone(),
            }),
            _ => whole.element(),
        }
    };
    (0..targets.len()).map(|at| value.each(|whole| part(at, whole))).collect()
}

pub fn with_item(whole: &Value, key: &Value, value: Value) -> Value {
    whole.each(|whole| match (whole, key) {
        (Value::Map(map), _) => map.extended([Entry { key: key.clone(), value: value.clone() }]),
        (Value::List(list), Value::Int(index)) if list.position(*index).is_some() => {
            let mut items = list.items.clone();
            list.position(*index).inspect(|at| items[*at] = Item::one(value.clone()));
            list.with(items)
        }
        (Value::List(list), _) => list.with(vec![Item::many(whole.element().or(&value))]),
        (Value::Opaque(object), _) if !object.is(Marks::SYMBOL) => match key.spelled() {
            Some(key) => object.with_field(&format!("[{key}]").into(), value.clone()),
            None => object.with_field(&"*".into(), object.field("*").map_or(value.clone(), |old| old.or(&value))),
        },
        _ => whole.clone(),
    })
}
