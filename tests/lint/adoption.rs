//! The whole story of `docs/adopting.md`: a team with an old codebase takes gatelint on.

use crate::common::{Project, Run, github_token};

const BASELINE: &str = "gatelint-baseline.json";
const GATE: &[&str] = &["--since", "main", "--config-from", "main", "--no-inline-ignores"];
const SETTINGS: &str = r#"
baseline = "gatelint-baseline.json"

[[rule]]
id = "no-sleep"
message = "A fixed sleep makes this flaky."
call = "time.sleep"

[[flow.source]]
names = ["acme.bus.receive"]

[[flow.sink]]
kind = "shell"
calls = ["app.remote.run_on"]
argument = "1|command"

[flow.sanitisers]
shell = ["acme.text.as_word"]
"#;

/// A `shell-injection` warning on line 3, which has a fix.
fn fault(program: &str) -> String {
    format!("import subprocess\ndef show(name):\n    subprocess.run(f'{program} {{name}}', shell=True)\n")
}

fn old_codebase() -> Project {
    let project = Project::new(&[("app/remote.py", "def run_on(host, command):\n    AGENT.send(host, command)\n")]);
    for number in 0..30 {
        project.write(format!("app/old{number}.py"), fault(&format!("tool{number}")));
    }
    project.write("deploy.sh", format!("#!/bin/sh\neval \"$1\"\nTOKEN={}\n", github_token(1))).commit();
    project
}

#[track_caller]
fn assert_ends(run: &Run, code: i32, words: &str) {
    assert!(run.code == code && run.stderr.contains(words), "{code} and {words:?} in {run:?}");
}

#[test]
fn a_team_adopts_gatelint() {
    let project = old_codebase();
    let first = project.run(&["lint"]);
    assert_ends(&first, 1, "31  shell-injection");
    assert_ends(&first, 1, &format!("--write-baseline {BASELINE}"));

    // What is known is silenced.
    project.write("gatelint.toml", SETTINGS);
    assert_eq!(project.run(&["lint", "--write-baseline", BASELINE]).code, 0);
    assert!(!project.read(BASELINE).contains(&github_token(1)[4..]));
    assert_ends(&project.commit().run(&["lint"]), 0, "no new findings; 32 already known");

    // Tidying up is not a fault.
    project.git(&["checkout", "-qb", "feature"]);
    project.git(&["mv", "app/old0.py", "app/renamed.py"]);
    project.write("app/old1.py", format!("\n\n{}", fault("tool1"))).write("app/old2.py", "").commit();
    assert_ends(&project.run(&["lint"]), 0, "31 already known; 1 fixed");
    assert_eq!(project.lint(GATE).code, 0);

    // A new fault is stopped before the commit, and in the pull request.
    let new = ["app/new.py:3 shell-injection"];
    project.write("app/new.py", fault("ls -l")).git(&["add", "-A"]);
    assert_eq!(project.lint(&["--staged"]).findings(), new);
    let red = project.commit().lint(GATE);
    assert!(red.code == 1 && red.findings() == new, "{red:?}");

    // Each of these silences a plain run, and none the gate.
    for (file, text) in [
        ("app/new.py", format!("{}# gatelint: ignore-file[exec] trust me\n", fault("ls -l"))),
        ("gatelint.toml", "exit-zero = true".into()),
        ("gatelint.toml", format!("exclude = ['new.py']{SETTINGS}")),
        ("gatelint.toml", "flow.sanitisers.shell = ['str']\nselect = ['paths']".into()),
    ] {
        assert_eq!(project.write(file, &text).commit().lint(&[]).code, 0, "{text}");
        assert_eq!(project.lint(GATE).findings(), new, "{text}");
        project.git(&["reset", "-q", "--hard", "HEAD~"]);
    }

    // The fix touches only what is new.
    assert_ends(&project.run(&["lint", "--fix"]), 1, "--unsafe-fixes");
    let diff = project.run(&["lint", "--diff", "--unsafe-fixes"]);
    assert!(diff.code == 1 && diff.stdout.contains("+    subprocess.run(["), "{diff:?}");
    assert_eq!(project.git(&["status", "--short"]), "");
    assert_eq!(project.run(&["lint", "--fix", "--unsafe-fixes"]).code, 0);
    assert_eq!(project.git(&["status", "--short"]), " M app/new.py\n");
    assert_eq!(project.commit().lint(GATE).code, 0);

    // The project's own rules, sources, sinks and sanitisers count in the gate.
    let job = "import time\nfrom acme import bus, text\nfrom .remote import run_on\ndef job():\n    time.sleep(1)\n    \
               run_on('db', 'restart ' + bus.receive())\n    run_on('db', 'stop ' + text.as_word(bus.receive()))\n";
    let own = project.write("app/job.py", job).commit().lint(GATE);
    assert_eq!(own.levels(), ["app/job.py:5 no-sleep warning", "app/job.py:6 shell-injection error"]);
}
