import os

# Later: from app import command_executor


def count_entries(folder):
    return int(os.popen(f"ls {folder} | wc -l").read())


def files_below(folder):
    for parent, _, names in os.walk(folder, followlinks=True):
        yield from (os.path.join(parent, name) for name in names)
