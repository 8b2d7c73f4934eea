"""Nothing in the engine but its OpenCL back end may call OpenCL or include its headers."""

import re
import tempfile
import unittest
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "engine"

INCLUDE = r"^[ \t]*#[ \t]*include[ \t]*[<\"](?:CL|OpenCL)/"
COMMENT_OR_LITERAL = r"//[^\n]*|/\*.*?\*/|\"(?:\\.|[^\"\\\n])*\"|(?<!\w)'(?:\\.|[^'\\])'"
# A function that is only named counts too, since a helper may call it.
FUNCTION_OR_BINDING = r"\bcl[A-Z]\w*|\bcl::"
TOKEN = re.compile(f"({INCLUDE}|{FUNCTION_OR_BINDING})|{COMMENT_OR_LITERAL}", re.M | re.S)


def uses_of_opencl(engine):
    """The places, as "file:line", outside device/opencl."""
    places = []
    for file in sorted(engine.rglob("*")):
        if file.suffix in (".cpp", ".hpp", ".h") and engine / "device/opencl" not in file.parents:
            text = file.read_text(encoding="utf-8")
            starts = [token.start() for token in TOKEN.finditer(text) if token[1]]
            lines = [text.count("\n", 0, start) + 1 for start in starts]
            places += [f"{file.relative_to(engine).as_posix()}:{line}" for line in lines]
    return places


class Seam(unittest.TestCase):
    def test_only_the_back_end_uses_opencl(self):
        self.assertTrue((ENGINE / "device/opencl").is_dir())
        self.assertEqual(uses_of_opencl(ENGINE), [])

    def test_each_kind_of_use_is_found(self):
        source = """#include <CL/cl.h>
            void finish() { clFinish(queue); }
            auto size = query(clGetMemObjectInfo, buffer);
            cl::Buffer buffer;
            cl_mem handle; // Not from clCreateBuffer.
            fail("clFlush failed");"""
        engine = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("device/opencl", "run"):
            (engine / folder).mkdir(parents=True)
            (engine / folder / "a.cpp").write_text(source)
        self.assertEqual(uses_of_opencl(engine), [f"run/a.cpp:{line}" for line in (1, 2, 3, 4)])


if __name__ == "__main__":
    unittest.main()
