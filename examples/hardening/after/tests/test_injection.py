import unittest

from app import hooks, reports


class Injection(unittest.TestCase):
    def test_a_semicolon_is_an_argument(self):
        self.assertEqual(hooks.run_hook("echo a; echo b"), "a; echo b\n")

    def test_a_folder_is_only_a_name(self):
        self.assertEqual(reports.count_entries("app; ls tests"), 0)
