"""Nothing in the engine but a back end may call its driver or include that driver's headers."""

import re
import tempfile
import unittest
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "engine"

INCLUDE = r"^[ \t]*#[ \t]*include[ \t]*[<\"]"
COMMENT_OR_LITERAL = r"//[^\n]*|/\*.*?\*/|\"(?:\\.|[^\"\\\n])*\"|(?<!\w)'(?:\\.|[^'\\])'"
# A function that is only named counts too, since a helper may call it.
USES = {
    "opencl": rf"{INCLUDE}(?:CL|OpenCL)/|\bcl[A-Z]\w*|\bcl::",
    "cuda": rf"{INCLUDE}(?:cuda|nvrtc|device/cuda/(?:driver|compiler))|\b(?:cu|cuda|nvrtc)[A-Z]\w*",
}


def uses_of(backend, engine):
    """The places, as "file:line", outside the back end's folder."""
    tokens = re.compile(f"({USES[backend]})|{COMMENT_OR_LITERAL}", re.M | re.S)
    places = []
    for file in sorted(engine.rglob("*")):
        outside = engine / "device" / backend not in file.parents
        if outside and file.suffix in (".cpp", ".hpp", ".h"):
            text = file.read_text(encoding="utf-8")
            starts = [token.start() for token in tokens.finditer(text) if token[1]]
            lines = [text.count("\n", 0, start) + 1 for start in starts]
            places += [f"{file.relative_to(engine).as_posix()}:{line}" for line in lines]
    return places


class Seam(unittest.TestCase):
    def test_only_a_back_end_uses_its_driver(self):
        for backend in USES:
            self.assertTrue((ENGINE / "device" / backend).is_dir())
            self.assertEqual(uses_of(backend, ENGINE), [])

    def assert_first_four_lines_are_found(self, backend, source):
        engine = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in (f"device/{backend}", "run"):
            (engine / folder).mkdir(parents=True)
            (engine / folder / "a.cpp").write_text(source)
        self.assertEqual(uses_of(backend, engine), [f"run/a.cpp:{line}" for line in (1, 2, 3, 4)])

    def test_each_kind_of_use_of_opencl_is_found(self):
        source = """#include <CL/cl.h>
            void finish() { clFinish(queue); }
            auto size = query(clGetMemObjectInfo, buffer);
            cl::Buffer buffer;
            cl_mem handle; // Not from clCreateBuffer.
            fail("clFlush failed");"""
        self.assert_first_four_lines_are_found("opencl", source)

    def test_each_kind_of_use_of_cuda_is_found(self):
        source = """#include <cuda.h>
            #include "device/cuda/driver.hpp"
            void finish() { cuStreamSynchronize(stream); }
            auto compile = nvrtcCompileProgram;
            #include <texeldb/cuda.hpp> // Not cudaMalloc.
            fail("cuInit failed");"""
        self.assert_first_four_lines_are_found("cuda", source)


if __name__ == "__main__":
    unittest.main()
