import os
import tempfile
import unittest

from app import reports


def files_beside_a_link_to(target):
    with tempfile.TemporaryDirectory() as folder:
        os.symlink(os.path.abspath(target), os.path.join(folder, "link"))
        return list(reports.files_below(folder))


class Links(unittest.TestCase):
    def test_a_linked_folder_is_not_entered(self):
        self.assertEqual(files_beside_a_link_to("app"), [])

    def test_a_linked_file_is_not_listed(self):
        self.assertEqual(files_beside_a_link_to("app/gates.py"), [])
