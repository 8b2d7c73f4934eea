"""Runs the code in README.md and docs/ against an installed TexelDB. tests/python runs the Python.

Each page gets a folder with the files of inputs.sh, and then:

1. A block after `<!-- file: NAME -->` is written to that file, which the page must use.
2. `sh` and `console` blocks run in order. Output that a console block shows must be what the
   command writes, to standard output or to both streams; `...` stands for anything.
3. `sql` blocks run on the page's newest pack, with events.csv as input, and must give rows.
4. The other `cpp` blocks run as the body of one function, each in the scope of the last, and so do
   the `c` blocks; context.hpp and context.h hold the names that they take as given. A kernel with
   no file is compiled for the newest pack.

A block after `<!-- not run: why -->` is left out. Name pages as arguments to run only those.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pages import PAGES, blocks_of, commands_of, headings_of, links_of

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["TEXELDB_BUILD"])
RUN = {"sh", "console", "sql", "c", "cpp"}
NOT_FOR_THIS_TEST = {"", "text", "json", "csv", "python"}
CHOSEN = [page for page in PAGES if page.name in sys.argv[1:]] or PAGES

BUILD_KERNEL = f"""#include "{HERE}/context.h"
int main(int argc, char** argv) {{
    cl_program program;
    check(texeldb_build_file(open_database(open_pack(argv[1])), argv[2], NULL, &program));
}}
"""


def fragments_of(page, language):
    return [b for b in blocks_of(page) if b.language == language and not b.file and not b.is_kernel]


def program_of(language, header):
    """Its argument says which page's fragments to run."""
    source = f'#include "{HERE / header}"\nint main(int argc, char** argv) {{\n'
    for page in CHOSEN:
        fragments = fragments_of(page, language)
        source += f'if (argc == 2 && strcmp(argv[1], "{page.name}") == 0) {{ GIVEN_NAMES\n'
        source += "".join("{\n" + block.located for block in fragments)
        source += "}" * len(fragments) + "return 0; }\n"
    return source + "return 1; }\n"


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        prefix = cls.folder / "prefix"
        cls.environment = dict(os.environ)
        cls.shell(f"cmake --install {shlex.quote(str(BUILD))} --prefix prefix", cls.folder)
        pkgconfig = next(prefix.rglob("pkgconfig"))
        for name, first in [
            ("PATH", f"{prefix / 'bin'}:{BUILD / 'bin'}:{Path(sys.executable).parent}"),
            ("CMAKE_PREFIX_PATH", prefix),
            ("PKG_CONFIG_PATH", pkgconfig),
            ("LD_LIBRARY_PATH", pkgconfig.parent),
        ]:
            cls.environment[name] = f"{first}:{os.environ.get(name, '')}".rstrip(":")

        (cls.folder / "inputs").mkdir()
        cls.shell((HERE / "inputs.sh").read_text(), cls.folder / "inputs")
        cls.compile("$CC -std=c99", "fragments_c.c", program_of("c", "context.h"))
        cls.compile("$CXX -std=c++20", "fragments_cpp.cpp", program_of("cpp", "context.hpp"))
        cls.compile("$CC -std=c99", "build_kernel.c", BUILD_KERNEL)

    @classmethod
    def shell(cls, script, folder):
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            env=cls.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            output = done.stdout[-2000:] + done.stderr[-6000:]
            raise AssertionError(f"{script}\nended with {done.returncode}:\n{output}")
        return done

    @classmethod
    def compile(cls, compiler, file, source):
        (cls.folder / file).write_text(source)
        flags = "-pedantic-errors -Werror $(pkg-config --cflags --libs texeldb-datasets OpenCL)"
        cls.shell(f"{compiler} {file} {flags} -o {Path(file).stem}", cls.folder)

    def run_page(self, page):
        folder = shutil.copytree(self.folder / "inputs", self.folder / page.name)
        (folder / "build").mkdir()
        (folder / "build/bin").symlink_to(BUILD / "bin")
        blocks = list(blocks_of(page))
        for block in blocks:
            if block.file:
                (folder / block.file).write_text(block.text)
                uses = [other for other in blocks if block.file in other.text]
                self.assertTrue(uses or block.file == "CMakeLists.txt", f"{block.place} is unused")
        for block in blocks:
            if not block.file:
                with self.subTest(block.place):
                    self.assertIn(block.language, RUN | NOT_FOR_THIS_TEST)
                    self.run_block(block, folder)
        for language in ("c", "cpp"):
            if fragments_of(page, language):
                self.shell(f"../fragments_{language} {page.name}", folder)

    def run_block(self, block, folder):
        pack = max(folder.glob("*.texel"), key=os.path.getmtime).name
        if block.language == "sh":
            self.shell(block.text, folder)
        elif block.language == "console":
            self.assertTrue(commands_of(block))
            for command, shown in commands_of(block):
                self.assert_shows(self.shell(command, folder), shown)
        elif block.language == "sql":
            events = "events.csv" if re.search(r"\binput\b", block.text) else ""
            rows = self.shell(f"texeldb query {pack} {shlex.quote(block.text)} {events}", folder)
            self.assertGreater(len(rows.stdout.splitlines()), 1)
        elif block.is_kernel:
            (folder / "kernel.cl").write_text(block.text)
            self.shell(f"../build_kernel {pack} kernel.cl", folder)

    def assert_shows(self, done, shown):
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        outputs = done.stdout, done.stdout + done.stderr, done.stderr + done.stdout
        if shown and not any(re.fullmatch(pattern, output, re.DOTALL) for output in outputs):
            self.fail(f"the page shows:\n{shown}but it writes:\n{done.stdout}{done.stderr}")

    def test_the_code_runs(self):
        for page in CHOSEN:
            with self.subTest(page.name):
                self.run_page(page)

    def test_the_links_lead_somewhere(self):
        for page in CHOSEN:
            for file, heading in links_of(page):
                with self.subTest(page.name, link=f"{file.name}#{heading}"):
                    self.assertTrue(file.exists())
                    self.assertTrue(not heading or heading in headings_of(file))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
