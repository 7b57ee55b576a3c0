//! TOML. The span of a table with a header is that of the header.

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{Data, Documents, Node};
use crate::parse::syntax::{Limit, MAX_PARSED_BYTES, deeper};
use crate::source::Span;

/// Text with an error gives what could be read around it.
pub fn lower(text: &str) -> Documents {
    if text.len() > MAX_PARSED_BYTES {
        return Documents { limit: Some(Limit::Size), ..Documents::default() };
    }
    let (table, errors) = DeTable::parse_recoverable(text);
    let root = Node { data: map(table.get_ref(), text), span: Span::new(0, text.len()) };
    let first_error = errors.iter().map(|error| error.span().map(Span::from).unwrap_or_default()).min();
    Documents { roots: vec![root], first_error, limit: None }
}

fn node(value: &Spanned<DeValue<'_>>, text: &str) -> Node {
    let data = deeper(|| match value.get_ref() {
        DeValue::Boolean(truth) => Data::Bool(*truth),
        DeValue::String(string) => Data::Text(string.as_ref().into()),
        DeValue::Array(items) => Data::List(items.iter().map(|item| node(item, text)).collect()),
        DeValue::Table(table) => map(table, text),
        DeValue::Integer(_) | DeValue::Float(_) | DeValue::Datetime(_) => {
            Data::Text(text.get(value.span()).unwrap_or_default().into())
        }
    });
    Node { data, span: value.span().into() }
}

fn map(table: &DeTable<'_>, text: &str) -> Data {
    let key =
        |key: &Spanned<DeString<'_>>| Node { data: Data::Text(key.get_ref().as_ref().into()), span: key.span().into() };
    let mut entries: Vec<_> = table.iter().map(|(name, value)| (key(name), node(value, text))).collect();
    entries.sort_by_key(|(name, _)| name.span);
    Data::Map(entries.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_come_in_the_order_of_the_file() {
        let text = "z = 0x10\n[[a.b]]\nc = ['sh']\n";
        let root = &lower(text).roots[0];
        assert_eq!(root.entries()[0].1.text(), Some("0x10"));
        let list = root.get("a").and_then(|a| a.get("b")).and_then(|b| b.items()[0].get("c")).unwrap();
        assert_eq!(&text[list.items()[0].span.range()], "'sh'");
    }

    #[test]
    fn an_error_keeps_the_rest() {
        let documents = lower("a = true\nb = \n");
        assert!(documents.first_error.is_some() && documents.roots[0].get("a").is_some());
        assert!(lower(&format!("a = {}", "[".repeat(100_000))).first_error.is_some());
    }
}
