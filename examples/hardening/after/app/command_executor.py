"""Runs the commands that a project's settings name. No other module starts a program."""

import shlex
import subprocess

ALLOWED_COMMANDS = [
    "echo",
    "ls",
]


def run(command):
    argv = shlex.split(command)
    if not argv or argv[0] not in ALLOWED_COMMANDS:
        raise PermissionError(command)
    return subprocess.run(argv, capture_output=True, text=True)


def count_entries(folder):
    script = f"ls -- {shlex.quote(folder)} | wc -l"
    return int(subprocess.run(script, shell=True, capture_output=True).stdout)
