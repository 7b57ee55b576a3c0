from .command_executor import run


def run_hook(command):
    result = run(command)
    result.check_returncode()
    return result.stdout
