"""Runs clang-tidy on sources, skipping those whose exact inputs have passed before.

A pass is an empty file in the user's cache folder, named by a digest of all that decides the
verdict. The checkout's path is left out, so that every clone shares the same passes.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "texeldb-tidy"


@dataclass(frozen=True)
class Compilation:
    folder: Path
    arguments: list[str]


def read_compilations(build: Path) -> dict[Path, list[Compilation]]:
    """Each source's commands, one for each target that it is in, without their outputs."""
    compilations: dict[Path, list[Compilation]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        arguments = shlex.split(entry["command"])
        output = arguments.index("-o")
        del arguments[output : output + 2]
        compilation = Compilation(Path(entry["directory"]), arguments)
        compilations.setdefault(Path(entry["file"]).resolve(), []).append(compilation)
    return compilations


def units_of(sources: list[Path], compiled: Iterable[Path]) -> set[Path]:
    """The files that CMake hands the compiler: each source, or its folder's unit."""
    units: defaultdict[Path, set[Path]] = defaultdict(set)
    for unit in compiled:
        included = re.findall(r'#include "(.*)"', unit.read_text()) if "Unity" in unit.parts else []
        for source in included or [unit]:
            units[Path(source).resolve()].add(unit)
    return {unit for source in sources for unit in units.get(source, {source})}


def files_read(compilation: Compilation) -> list[Path] | None:
    """The source and every header that it includes, or None if the compiler cannot tell."""
    rule = subprocess.run(
        [*compilation.arguments, "-M", "-MT", "target"],
        cwd=compilation.folder,
        capture_output=True,
        text=True,
        check=False,
    )
    if rule.returncode != 0:
        return None
    return [compilation.folder / name for name in shlex.split(rule.stdout.replace("\\\n", ""))[1:]]


@functools.cache
def digest_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@functools.cache
def version_of(tidy: str) -> str:
    return subprocess.check_output([tidy, "--version"], text=True)


def mark_of(
    tidy: str, source: Path, compilations: list[Compilation], read: list[list[Path] | None]
) -> Path | None:
    """The file that records a pass of the source as it is now; None if its inputs are unknown."""
    if not compilations:
        return None
    settings = [folder / ".clang-tidy" for folder in source.parents]
    inputs = [version_of(tidy), *(digest_of(file) for file in settings if file.is_file())]
    for compilation, files in zip(compilations, read, strict=True):
        if files is None:
            return None
        inputs += compilation.arguments
        inputs += [f"{file} {digest_of(file)}" for file in files]
    text = "\n".join(inputs).replace(str(ROOT), "")
    return CACHE / hashlib.sha256(text.encode()).hexdigest()


def remember(mark: Path) -> None:
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        mark.touch()
    except OSError as error:
        print(f"cannot remember a pass: {error}", file=sys.stderr)


def check(tidy: str, source: Path, compilations: list[Compilation], build: Path) -> str:
    """Returns "skipped", "passed" or "failed", and prints the findings."""
    read = [files_read(compilation) for compilation in compilations]
    mark = mark_of(tidy, source, compilations, read)
    if mark is not None and mark.exists():
        return "skipped"
    run = subprocess.run(
        [tidy, "-p", build, "--quiet", source],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", run.stdout), end="", flush=True)
    if run.returncode != 0:
        return "failed"
    # A file that was edited meanwhile may not be the one that passed.
    digest_of.cache_clear()
    if mark is not None and mark == mark_of(tidy, source, compilations, read):
        remember(mark)
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="clang-tidy")
    parser.add_argument("--build", type=Path, required=True, help="has compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()

    compilations = read_compilations(options.build)
    # Whole folders start first, and then the largest files,
    # so that no core idles behind a long one at the end.
    units = units_of([file.resolve() for file in options.sources], compilations)
    sources = sorted(units, key=lambda unit: ("Unity" in unit.parts, unit.stat().st_size))[::-1]

    def verdict_on(source: Path) -> str:
        return check(options.program, source, compilations.get(source, []), options.build)

    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(verdict_on, sources))
    counts = (f"{verdicts.count(verdict)} {verdict}" for verdict in ("passed", "failed", "skipped"))
    print(f"{', '.join(counts)} as unchanged since a pass recorded in {CACHE}", file=sys.stderr)
    return 1 if "failed" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
