//! Reads a `${{ }}` expression for the contexts whose text can end up in its value.

/// A path into the contexts, in lower case. `*` is a filter or a computed key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub path: Vec<String>,
    /// The value holds all that lies below the path.
    pub is_serialised: bool,
    /// The value is made from what the path names, so further keys do not lengthen the path.
    is_derived: bool,
}

/// The runners refuse an expression that is deeper or longer, so it never reaches a script.
const MAX_DEPTH: usize = 100;
const MAX_BYTES: usize = 4 * 21_000;

/// `expression` is given with its braces.
pub fn references(expression: &str) -> Vec<Reference> {
    let inside = expression.trim_start_matches("${{").trim_end_matches("}}");
    if inside.len() > MAX_BYTES { Vec::new() } else { Reader { rest: inside, depth: 0 }.alternatives() }
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, expected: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let length = self.rest.find(|c: char| !c.is_alphanumeric() && !"_-*".contains(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }

    fn string(&mut self) -> Option<&'a str> {
        let inside = self.eat("'").then_some(self.rest)?;
        while let Some((_, rest)) = self.rest.split_once('\'') {
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if !rest.starts_with('\'') {
                return Some(&inside[..inside.len() - rest.len() - 1]);
            }
        }
        Some(std::mem::take(&mut self.rest))
    }

    fn alternatives(&mut self) -> Vec<Reference> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.rest = "";
        }
        let mut found = self.conjunction();
        while self.eat("||") {
            found.append(&mut self.conjunction());
        }
        self.depth -= 1;
        found
    }

    /// `a && b` yields `a` only where that is empty.
    fn conjunction(&mut self) -> Vec<Reference> {
        let mut found = self.comparison();
        while self.eat("&&") {
            found = self.comparison();
        }
        found
    }

    fn comparison(&mut self) -> Vec<Reference> {
        let mut found = self.operand();
        while ["==", "!=", "<=", ">=", "<", ">"].into_iter().any(|operator| self.eat(operator)) {
            self.operand();
            found.clear();
        }
        found
    }

    fn operand(&mut self) -> Vec<Reference> {
        let mut is_negated = false;
        while self.eat("!") {
            is_negated = true;
        }
        let mut found = self.primary();
        while let Some(key) = self.key() {
            let open = found.iter_mut().filter(|reference| !reference.is_derived && reference.path.len() < 16);
            open.for_each(|reference| reference.path.push(key.to_lowercase()));
        }
        if is_negated { Vec::new() } else { found }
    }

    fn key(&mut self) -> Option<&'a str> {
        if self.eat(".") {
            return Some(self.word());
        }
        let inside = self.eat("[").then_some(self.rest)?;
        if let Some(key) = self.string().filter(|_| self.eat("]")) {
            return Some(key);
        }
        self.rest = inside;
        self.alternatives();
        self.eat("]");
        Some("*")
    }

    fn primary(&mut self) -> Vec<Reference> {
        if self.string().is_some() {
            return Vec::new();
        }
        if self.eat("(") {
            let found = self.alternatives();
            self.eat(")");
            return found;
        }
        let name = self.word().to_lowercase();
        if !self.eat("(") {
            return vec![Reference { path: vec![name], is_serialised: false, is_derived: false }];
        }
        let mut arguments = vec![self.alternatives()];
        while self.eat(",") {
            arguments.push(self.alternatives());
        }
        self.eat(")");
        result_of(&name, arguments)
    }
}

fn result_of(function: &str, arguments: Vec<Vec<Reference>>) -> Vec<Reference> {
    let last = arguments.len() - 1;
    let passes = |index: usize| match function {
        "contains" | "startswith" | "endswith" | "hashfiles" => false,
        "case" => index % 2 == 1 || index == last,
        _ => true,
    };
    let passed = arguments.into_iter().enumerate().filter(|(index, _)| passes(*index));
    let mut found: Vec<Reference> = passed.flat_map(|(_, references)| references).collect();
    for reference in &mut found {
        match function {
            "case" => {}
            "fromjson" if reference.is_serialised => (reference.is_serialised, reference.is_derived) = (false, false),
            "tojson" | "join" => (reference.is_serialised, reference.is_derived) = (true, true),
            _ => reference.is_derived = true,
        }
    }
    found
}
