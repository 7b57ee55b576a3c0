use super::*;
use crate::lower::model::hole_index;
use crate::source::FileName;

/// The scripts of a file, with `¤` for each hole. The word `mark` must map back to itself.
fn found(name: &str, language: Language, text: &str) -> Vec<String> {
    let source = Source { name: FileName::new(name), language, text: text.to_owned() };
    let scripts = scripts(&source).unwrap();
    for script in &scripts {
        for (at, word) in script.text.match_indices("mark") {
            assert_eq!(source.slice(script.places.span(at..at + word.len())), word);
        }
    }
    scripts.iter().map(|script| script.text.replace(|c| hole_index(c).is_some(), "¤")).collect()
}

#[test]
fn workflow_steps_in_a_posix_shell() {
    let text = "
jobs:
  a:
    steps:
      - run: >-
          one ${{ format('}}') }}
          mark
      - {run: print(1), shell: python}
  b:
    runs-on: windows-latest
    steps: [{run: dir}, {run: 'it''s mark', shell: bash}]
";
    assert_eq!(found("ci.yml", Language::Workflow, text), ["one ¤ mark", "it's mark"]);
}

#[test]
fn dockerfile_forms() {
    let text = r#"FROM a
run --network=none one \
  # no
  mark
CMD ["sh", "-c", "it's"]
COPY <<A /a
RUN no
A
RUN <<-"B"
two mark
B
RUN cat <<C >f
mark
C
HEALTHCHECK --interval=5s CMD three
SHELL ["pwsh", "-c"]
RUN no
"#;
    let expected = ["one   mark", r"'sh' '-c' 'it'\''s'", "two mark\n", "cat <<C >f\nmark\nC\n", "three"];
    assert_eq!(found("Dockerfile", Language::Dockerfile, text), expected);
}

#[test]
fn makefile_forms() {
    let text = "GET := curl -s\nV = $(shell git $(X) mark)\nW != date\n\tno\na: b ; one\n\t@-$(GET) $$x $@ \\\n\t$(f $(y)) mark\n";
    let expected = ["one", "curl -s $x ¤ \\\n\t¤ mark", " git ¤ mark", " date"];
    assert_eq!(found("Makefile", Language::Makefile, text), expected);
    assert_eq!(found("Makefile", Language::Makefile, ".ONESHELL:\na:\n\tb\n\tmark\nc:\n\td\n"), ["b\nmark", "d"]);
}

#[test]
fn build_md_blocks() {
    let text = "````text\n```sh\nno\n```\n````\n1. ```bash\n   $ one mark\n   ```\n~~~console\n$ two\nout\n~~~\n";
    assert_eq!(found("BUILD.md", Language::Markdown, text), ["one mark\n", "two\n"]);
    assert!(found("README.md", Language::Markdown, text).is_empty());
}
