import os

print(list(os.walk(".", followlinks=True)))
