from subprocess import check_output


def run_hook(command, use_shell=True):
    return check_output(command, shell=use_shell, text=True)
