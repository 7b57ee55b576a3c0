import unittest

from app import gates


class Gates(unittest.TestCase):
    def test_a_gate_passes_when_its_command_does(self):
        self.assertTrue(gates.passes("ls app"))
        self.assertFalse(gates.passes("ls no-such-folder"))
