//! The language of a file, by its name or its first line.

use crate::source::{FileName, Language};

/// `start` is the start of the file's text.
pub fn language(name: &FileName, start: &str) -> Language {
    match (by_name(name), by_shebang(start)) {
        // The interpreter decides what runs, but `import` reads a `.py` file as Python whatever that line says.
        (Some(Language::Bash) | None, Some(language)) => language,
        (Some(language), _) => language,
        (None, None) => Language::Text,
    }
}

fn by_name(name: &FileName) -> Option<Language> {
    let base = name.path().file_name()?.to_string_lossy().to_ascii_lowercase();
    let extension = base.rsplit_once('.').map_or("", |(_, extension)| extension);
    let stem = base.split('.').next().unwrap_or_default();
    let in_folder = |folder: &str| name.path().parent().is_some_and(|parent| parent.ends_with(folder));
    Some(match extension {
        "py" | "pyi" | "pyw" | "wsgi" => Language::Python,
        "rs" => Language::Rust,
        "sh" | "bash" | "ksh" | "dash" | "zsh" | "bats" | "ebuild" | "eclass" => Language::Bash,
        "yml" | "yaml" => {
            let is_workflow =
                [".github/workflows", ".gitea/workflows", ".forgejo/workflows"].into_iter().any(in_folder);
            let is_action = base.len() == "action.".len() + extension.len() && stem == "action";
            if is_workflow || is_action { Language::Workflow } else { Language::Yaml }
        }
        "json" | "jsonc" | "json5" | "ipynb" => Language::Json,
        "toml" => Language::Toml,
        "md" | "markdown" | "mdx" => Language::Markdown,
        "mk" | "mak" | "make" => Language::Makefile,
        "dockerfile" | "containerfile" => Language::Dockerfile,
        "env" => Language::Env,
        "sudoers" => Language::Sudoers,
        // `dockerfile.js` is about Dockerfiles, and is none.
        "dockerignore" | "js" | "mjs" | "cjs" | "ts" | "map" | "br" | "gz" | "svg" | "png" => return None,
        _ => match base.as_str() {
            "sconstruct" | "sconscript" => Language::Python,
            ".bashrc" | ".bash_profile" | ".bash_login" | ".bash_logout" | ".bash_aliases" | ".profile" | ".zshrc"
            | ".zshenv" | ".zprofile" | ".envrc" | "bashrc" | "bash.bashrc" | "pkgbuild" | "apkbuild" => Language::Bash,
            "makefile" | "gnumakefile" | "makefile.am" | "makefile.in" | "makefile.inc" => Language::Makefile,
            _ if matches!(stem, "dockerfile" | "containerfile") || stem.starts_with("dockerfile-") => {
                Language::Dockerfile
            }
            _ if base.starts_with(".env.") => Language::Env,
            _ if base == "sudoers" || in_folder("sudoers.d") => Language::Sudoers,
            _ => return None,
        },
    })
}

fn by_shebang(start: &str) -> Option<Language> {
    let line = start[..start.floor_char_boundary(256)].lines().next()?;
    let Some(command) = line.strip_prefix("#!") else {
        // Files that are sourced have no interpreter line, but often tell editors what they are.
        let is_shell = ["-*- shell-script -*-", "shellcheck shell="].iter().any(|mark| line.contains(mark));
        return (line.starts_with('#') && is_shell).then_some(Language::Bash);
    };
    // Python installers start a script with a line of shell, if the interpreter's path is too long for `#!`.
    if start.lines().nth(1).is_some_and(|line| line.starts_with("'''exec'")) {
        return Some(Language::Python);
    }
    command.split_whitespace().find_map(|word| {
        let program = word.trim_start_matches("-S").rsplit('/').next()?;
        match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" | "uv" => Some(Language::Python),
            "sh" | "bash" | "dash" | "ash" | "ksh" | "mksh" | "zsh" | "bats" | "openrc-run" => Some(Language::Bash),
            "make" => Some(Language::Makefile),
            "cargo" | "rust-script" => Some(Language::Rust),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_extension_name_and_shebang() {
        for (name, start, expected) in [
            ("a/b.py", "", Language::Python),
            ("B.PY", "", Language::Python),
            ("lib.rs", "#![allow(unused)]", Language::Rust),
            ("run", "#!/usr/bin/env -S python3.12 -u\n", Language::Python),
            ("run.cgi", "#! /bin/sh -e\n", Language::Bash),
            ("run.sh", "#!/usr/bin/python\n", Language::Python),
            ("run.py", "#!/bin/sh\n", Language::Python),
            ("pip", "#!/bin/sh\n'''exec' python \"$0\"\n", Language::Python),
            ("run", "#!/usr/bin/perl\n", Language::Text),
            ("completions/ssh", "# ssh(1) completion  -*- shell-script -*-\n", Language::Bash),
            (".github/workflows/ci.yml", "", Language::Workflow),
            ("sub/.gitea/workflows/ci.yaml", "", Language::Workflow),
            ("tools/action.yml", "", Language::Workflow),
            ("workflows/ci.yml", "", Language::Yaml),
            ("Dockerfile.worker", "", Language::Dockerfile),
            ("dockerfile.py", "", Language::Python),
            ("dockerfile.a1.js.gz", "", Language::Text),
            ("Dockerfile.dockerignore", "", Language::Text),
            ("GNUmakefile", "", Language::Makefile),
            (".env", "", Language::Env),
            (".env.local", "", Language::Env),
            ("etc/sudoers.d/deploy", "", Language::Sudoers),
        ] {
            assert_eq!(language(&FileName::new(name), start), expected, "{name}");
        }
    }
}
