"""Tests of tuning.py. TEXELDB_CLI names the command line."""

import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

tuning = importlib.import_module("tuning")
CLI = Path(os.environ["TEXELDB_CLI"])


class Tuning(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.texeldb = tuning.Program(CLI, self.folder / "cache")

    def test_each_table_is_of_the_kind_that_its_name_says(self):
        found = {}
        for name in tuning.TABLES:
            pack = tuning.make_pack(self.texeldb, name, 100_000, self.folder)
            (table,) = json.loads(self.texeldb.run("info", pack, "--json"))["tables"]
            found[name] = table["kind"], len(table.get("axes", [])), len(table["columns"])
        kinds_axes_and_columns = {
            "rows": ("rows", 0, 1),
            "keys": ("key", 0, 2),
            "as-of": ("as-of", 0, 3),
            "curve": ("grid", 1, 1),
            "grid": ("grid", 3, 1),
            "grid of four channels": ("grid", 3, 4),
        }
        self.assertEqual(found, kinds_axes_and_columns)

    def test_forgetting_keeps_compiled_programs_alone(self):
        self.texeldb.run("header", tuning.make_pack(self.texeldb, "rows", 1000, self.folder))
        self.assertTrue(any((self.texeldb.cache / "rates").iterdir()))
        self.texeldb.forget_measurements()
        self.assertEqual([topic.name for topic in self.texeldb.cache.iterdir()], ["programs"])

    def test_the_script_prints_a_row_for_each_table_asked_for(self):
        flags = ["--texeldb", CLI, "--megabytes", "0.01", "--pairs", "1", "--table", "rows"]
        lines = subprocess.check_output([sys.executable, tuning.__file__, *flags], text=True)
        (row,) = lines.splitlines()[2:]
        cells = re.fullmatch(r"\| rows \| -?\d+ \(.+ to .+\) \| (\S+) \| storage=.+ \|", row)
        self.assertIsNotNone(cells, row)
        self.assertTrue(0 < float(cells[1]) <= 1, row)


if __name__ == "__main__":
    unittest.main()
