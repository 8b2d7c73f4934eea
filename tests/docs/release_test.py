"""Programs that follow the last release's manual keep working, after the changelog's steps.

This takes that release's manual and examples from git, applies the steps below, and runs them
against today's build with today's runners, which find their pages by their own place in the tree.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from pages import ROOT

RELEASE = "1f5fb74"
BUILD = Path(os.environ["TEXELDB_BUILD"])
SKIPPED = 77

FROM_THE_RELEASE = ["README.md", "docs", "examples", "tests/docs", "tests/examples"]
RUNNERS = [
    "tests/docs/docs_test.py",
    "tests/docs/pages.py",
    "tests/python/docs_test.py",
    "tests/python/conftest.py",
]
EXAMPLES_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(ReleasedExamples LANGUAGES C CXX)
find_package(TexelDB REQUIRED COMPONENTS datasets)
set(TEXELDB_TEST_ENVIRONMENT "TEXELDB_CACHE=$ENV{TEXELDB_CACHE}")
enable_testing()
add_subdirectory(examples)
add_subdirectory(tests/examples)
"""


@dataclass
class Step:
    entry: str  # Words of the entry in CHANGELOG.md that asks for it.
    file: str
    old: str
    new: str


STEPS = [
    # Only what the page shows as output changes; the command does not.
    Step(
        "The command that `export` prints gives every type and the file's layout",
        "docs/command-line.md",
        "--method linear --precision f32\n",
        "--method linear --precision f32 --type ...\n",
    ),
]


def run(*command, folder):
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout.decode(errors='replace')}")


class Release(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.tree = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        archive = cls.tree / "release.tar"
        run("git", "archive", "--output", archive, RELEASE, *FROM_THE_RELEASE, folder=ROOT)
        run("tar", "--extract", "--file", archive, folder=cls.tree)
        for runner in RUNNERS:
            (cls.tree / runner).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / runner, cls.tree / runner)
        for step in STEPS:
            text = (cls.tree / step.file).read_text()
            assert text.count(step.old) == 1, f"{step} does not name one place"
            (cls.tree / step.file).write_text(text.replace(step.old, step.new))

    def test_each_step_is_in_the_changelog(self):
        changelog = (ROOT / "CHANGELOG.md").read_text()
        self.assertEqual([step for step in STEPS if step.entry not in changelog], [])

    def test_the_shell_sql_c_and_cpp_of_the_manual(self):
        # Its links lead to files that were not taken from git.
        runner = "import unittest; unittest.main('docs_test', 'Manual.test_the_code_runs')"
        run(sys.executable, "-c", runner, folder=self.tree / "tests/docs")

    def test_the_python_of_the_manual_and_its_example(self):
        run(sys.executable, "-m", "pytest", "--quiet", "tests/python", folder=self.tree)

    def test_the_cpp_examples(self):
        (self.tree / "CMakeLists.txt").write_text(EXAMPLES_PROJECT)
        prefix = self.tree / "prefix"
        options = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DTEXELDB_TEST_PYTHON={sys.executable}"
        run("cmake", "--install", BUILD, "--prefix", prefix, folder=self.tree)
        run("cmake", "-B", "build", *options, folder=self.tree)
        run("cmake", "--build", "build", folder=self.tree)
        run("ctest", "--output-on-failure", "--no-tests=error", folder=self.tree / "build")


if __name__ == "__main__":
    try:
        run("git", "cat-file", "-e", RELEASE, folder=ROOT)
    except (AssertionError, FileNotFoundError):
        print(f"Skipped: this copy of the source has no git history back to {RELEASE}.")
        sys.exit(SKIPPED)
    unittest.main()
