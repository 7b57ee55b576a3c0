import shlex
import subprocess


def archive(folder):
    subprocess.run(f"tar czf backup.tgz {folder}", shell=True)


def count_files(folder):
    return int(subprocess.getoutput(f"ls -- {shlex.quote(folder)} | wc -l"))
