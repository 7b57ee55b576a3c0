import unittest

from app import command_executor


class Allowlist(unittest.TestCase):
    def test_an_interpreter_is_refused(self):
        self.assertRaises(PermissionError, command_executor.run, "python3 -c pass")

    def test_a_prefix_is_not_enough(self):
        self.assertRaises(PermissionError, command_executor.run, "lsof")
