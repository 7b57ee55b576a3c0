import os

import app.command_executor as executor


def count_entries(folder):
    return executor.count_entries(folder)


def files_below(folder):
    for parent, _, names in os.walk(folder, followlinks=False):
        paths = (os.path.join(parent, name) for name in names)
        yield from (path for path in paths if not os.path.islink(path))
