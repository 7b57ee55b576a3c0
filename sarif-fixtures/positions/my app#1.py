import os


def greet(name):
    print("héllo 👋"); os.system("echo " + name)
