//! Temporary projects, and runs of the binary in them.
// Each test binary uses a part of this.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A folder named `project`, in a temporary folder that also has room for things outside it.
pub struct Project {
    _temp: tempfile::TempDir,
    root: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let temp = tempfile::tempdir().unwrap();
        let root = temp.path().canonicalize().unwrap().join("project");
        std::fs::create_dir(&root).unwrap();
        let project = Self { _temp: temp, root };
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `../name` is outside the project.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.with_folder(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn link(&self, name: impl AsRef<Path>, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.with_folder(name)).unwrap();
        self
    }

    fn with_folder(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Any program, in the project's folder and free of the machine's git and policy settings.
    pub fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).stdin(Stdio::null());
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for name in ["RUNNER_TAXONOMY_DIR", "NO_COLOR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            command.env_remove(name);
        }
        command
    }

    /// gatelint, for a test that sets more than arguments. [`Run::of`] runs it.
    pub fn command(&self, args: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_gatelint"), args)
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        std::io::Seek::rewind(&mut file).unwrap();
        Run::of(self.command(args).stdin(file))
    }

    /// `lint --format sarif` with further arguments, for [`Run::findings`].
    pub fn lint(&self, args: &[&str]) -> Run {
        self.run(&[&["lint", "--format", "sarif"], args].concat())
    }

    /// Runs git, which must succeed, and gives what it printed.
    pub fn git(&self, args: &[&str]) -> String {
        let settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
        let run = Run::of(&mut self.program("git", &[&settings, args].concat()));
        assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
        run.stdout
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self) -> &Self {
        if !self.path(".git").exists() {
            self.git(&["init", "-q"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
        self
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The results of a SARIF log as `path:line rule`, sorted.
    pub fn findings(&self) -> Vec<String> {
        self.results().into_iter().map(|(finding, _)| finding).collect()
    }

    /// The same as `path:line rule level`.
    pub fn levels(&self) -> Vec<String> {
        self.results().into_iter().map(|(finding, level)| format!("{finding} {level}")).collect()
    }

    fn results(&self) -> Vec<(String, String)> {
        let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
        let log = self.json();
        let results = log["runs"][0]["results"].as_array().unwrap().iter().map(|result| {
            let place = &result["locations"][0]["physicalLocation"];
            let line = place["region"]["startLine"].as_u64().unwrap();
            (text(&place["artifactLocation"]["uri"]), line, text(&result["ruleId"]), text(&result["level"]))
        });
        let mut results: Vec<_> = results.collect();
        results.sort();
        results.into_iter().map(|(path, line, rule, level)| (format!("{path}:{line} {rule}"), level)).collect()
    }

    /// Asserts exit code 2 and an error that holds each of `words`.
    #[track_caller]
    pub fn assert_error(&self, words: &[&str]) {
        assert!(self.code == 2 && words.iter().all(|word| self.stderr.contains(word)), "{words:?} in {self:?}");
    }
}

pub const BASE62: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Seeded text for token-shaped strings, so that no file of the project holds one.
pub struct Random(pub u64);

impl Random {
    /// `alphabet` is ASCII.
    pub fn text(&mut self, alphabet: &str, length: usize) -> String {
        let letter = |_| {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            char::from(alphabet.as_bytes()[(self.0 >> 33) as usize % alphabet.len()])
        };
        (0..length).map(letter).collect()
    }
}

/// The six characters that end a GitHub or npm token.
pub fn checksum62(body: &str) -> String {
    let checksum = crc32fast::hash(body.as_bytes()) as usize;
    (0..6).rev().map(|place| char::from(BASE62.as_bytes()[checksum / 62usize.pow(place) % 62])).collect()
}

/// A GitHub token with a valid checksum. Each seed gives another.
pub fn github_token(seed: u64) -> String {
    let body = Random(seed).text(BASE62, 30);
    format!("ghp_{body}{}", checksum62(&body))
}
