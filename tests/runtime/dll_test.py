"""Usage: dll_test.py OBJDUMP DLL. What the runtime's DLL exports and imports."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

HEADER = Path(__file__).resolve().parents[2] / "engine/include/texeldb/texeldb.h"


class Dll(unittest.TestCase):
    def setUp(self):
        self.tables = subprocess.check_output([sys.argv[1], "-p", sys.argv[2]], text=True)
        names = self.tables.partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
        self.exported = set(re.findall(r"(\w+)$", names, re.MULTILINE))

    def test_exports_the_c_api_exactly(self):
        declared = set(re.findall(r"TEXELDB_API [^(]*?(\w+)\(", HEADER.read_text()))
        self.assertIn("texeldb_lookup", declared)
        self.assertEqual({name for name in self.exported if not name.startswith("_Z")}, declared)

    def test_exports_no_cpp_but_its_own(self):
        mangled = {name for name in self.exported if name.startswith("_Z")}
        self.assertTrue(any("8Database" in name for name in mangled))
        for name in mangled:
            self.assertRegex(name, r"^_Z(T[ISV])?NK?7texeldb")
            self.assertNotRegex(name, r"^_ZNK?7texeldb6detail\d+(Executor|Engine|os|opencl)")

    def test_imports_only_the_system_and_the_compilers_libraries(self):
        imported = re.findall(r"DLL Name: (\S+)", self.tables)
        self.assertIn("KERNEL32.dll", imported)
        for name in imported:
            self.assertRegex(
                name, r"^(KERNEL32|WS2_32|msvcrt|api-ms-|libstdc\+\+|libgcc_s|libwinpthread)"
            )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
