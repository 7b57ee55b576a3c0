from app import command_executor


def passes(command):
    # With shell=True, a gate could chain any other command.
    return command_executor.run(command).returncode == 0
