import subprocess


def passes(command):
    return subprocess.run(command, shell=True, capture_output=True).returncode == 0
