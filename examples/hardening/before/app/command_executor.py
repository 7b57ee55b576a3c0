"""Runs the commands that a project's settings name."""

import subprocess

ALLOWED_COMMANDS = [
    "echo",
    "ls",
    "python -c",
    "python3 -c",
    "npx",
]


def run(command):
    if not any(command.startswith(allowed) for allowed in ALLOWED_COMMANDS):
        raise PermissionError(command)
    return subprocess.run(command, shell=True, capture_output=True, text=True)
