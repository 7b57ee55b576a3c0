- id: gatelint
  name: gatelint
  description: Checks the changed files for injection, secrets and other security faults.
  language: rust
  entry: gatelint lint
  # pre-commit appends the file names, and a file may be named like a flag. End your own `args` with `--` too.
  args: [--]
  # Links count too: one that leads out of the project is a finding.
  types: []
  types_or: [file, symlink]
  # gatelint has threads of its own, and follows values between the files that it is given.
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: gatelint-verify
  name: gatelint verify
  description: Checks the criteria in acceptance.toml.
  language: rust
  entry: gatelint verify
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
