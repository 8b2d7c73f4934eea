#!/usr/bin/env python3
"""Measures what `auto` spends on its first open, and how near it comes to `texeldb tune`.

The time is that of `texeldb header` without stored measurements, less its time with them: the
median of several such pairs. Compiled programs are kept, in a temporary cache folder.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[np.generic]]
RANDOM = np.random.default_rng(1)


def floats(*shape: int) -> NDArray[np.generic]:
    return RANDOM.random(shape, np.float32)


def ascending(count: int) -> NDArray[np.int64]:
    return np.cumsum(RANDOM.integers(1, 100, count))


def rows(size: int) -> Arrays:
    return {"value": floats(size // 16, 4)}


def keys(size: int) -> Arrays:
    return {"id": RANDOM.permutation(ascending(size // 16)), "value": floats(size // 16)}


def as_of(size: int) -> Arrays:
    count = size // 20
    return {"id": np.arange(count) % 1000, "t": ascending(count), "value": floats(count)}


def curve(size: int) -> Arrays:
    # Every knot is a whole number below 2**24, so float32 keeps them apart.
    return {"x": np.cumsum(RANDOM.integers(1, 4, size // 8)), "value": floats(size // 8)}


def grid(size: int, channels: int) -> Arrays:
    side = round(math.cbrt(size / 4 / channels))
    return {f"value{channel}": floats(side, side, side) for channel in range(channels)}


EVEN_AXES = "--axis x=0:1 --axis y=0:1 --axis z=0:1"
TABLES: dict[str, tuple[Callable[[int], Arrays], str]] = {
    "rows": (rows, "--names value"),
    "keys": (keys, "--key id"),
    "as-of": (as_of, "--key id --asof t"),
    "curve": (curve, "--axes x"),
    "grid": (lambda size: grid(size, 1), EVEN_AXES),
    "grid of four channels": (lambda size: grid(size, 4), EVEN_AXES),
}


@dataclass(frozen=True)
class Program:
    path: Path
    cache: Path

    def run(self, *arguments: str | Path) -> str:
        environment = os.environ | {"TEXELDB_CACHE": str(self.cache)}
        command = [self.path, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def seconds_to_open(self, pack: Path) -> float:
        start = time.perf_counter()
        self.run("header", pack)
        return time.perf_counter() - start

    def forget_measurements(self) -> None:
        for topic in self.cache.iterdir():
            if topic.name != "programs":
                shutil.rmtree(topic)


def make_pack(texeldb: Program, name: str, size: int, folder: Path) -> Path:
    make_arrays, flags = TABLES[name]
    source, pack = folder / "table.npz", folder / f"{name}.texel"
    np.savez(source, allow_pickle=False, **make_arrays(size))
    texeldb.run("pack", pack, source, *flags.split())
    return pack


def seconds_measuring(texeldb: Program, pack: Path) -> float:
    texeldb.forget_measurements()
    return texeldb.seconds_to_open(pack) - texeldb.seconds_to_open(pack)


def measure(texeldb: Program, pack: Path, pairs: int) -> list[str]:
    texeldb.run("header", pack)  # Compiles.
    spent = [1000 * seconds_measuring(texeldb, pack) for _ in range(pairs)]
    report = json.loads(texeldb.run("tune", pack, "--json"))
    untuned, tuned = report["trials"][0], report["trials"][report["winner"]]
    return [
        f"{statistics.median(spent):.0f} ({min(spent):.0f} to {max(spent):.0f})",
        f"{untuned['per_second'] / tuned['per_second']:.2f}",
        str(tuned["candidate"]),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=20, help="of each table")
    parser.add_argument("--pairs", type=int, default=9, help="of opens to time")
    parser.add_argument("--table", action="append", choices=TABLES, help="by default, all")
    built = Path(__file__).resolve().parent.parent / "build/bin/texeldb"
    parser.add_argument("--texeldb", type=Path, default=built, help="the program to measure")
    options = parser.parse_args()
    if options.pairs < 1 or not options.megabytes >= 0.001:
        parser.error("--pairs must be at least 1, and --megabytes at least 0.001")
    if not options.texeldb.is_file():
        parser.error(f"there is no program {options.texeldb}; build it, or name it with --texeldb")

    print("| table | measuring, ms | untuned to tuned | winner |")
    print("|---|--:|--:|---|")
    with tempfile.TemporaryDirectory(prefix="texeldb-tuning-") as folder:
        texeldb = Program(options.texeldb, Path(folder, "cache"))
        for name in options.table or TABLES:
            pack = make_pack(texeldb, name, int(options.megabytes * 1e6), Path(folder))
            print(f"| {' | '.join([name, *measure(texeldb, pack, options.pairs)])} |", flush=True)


if __name__ == "__main__":
    main()
