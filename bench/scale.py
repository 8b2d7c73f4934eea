#!/usr/bin/env python3
"""Measures the CPU time and peak memory of packing and opening tables of growing size.

Each table has a scattered int64 key and an int64 value. Its files are made in a temporary folder
(TMPDIR), which needs room for twice the largest size, and are removed afterwards.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROW = np.dtype([("id", "<i8"), ("value", "<i8")])
KEY_DIGITS, VALUE_DIGITS = 13, 5
# A child's peak memory starts from this process's, so blocks are small.
BLOCK_ROWS = 20_000


def blocks(rows: int) -> Iterator[NDArray[np.void]]:
    for first in range(0, rows, BLOCK_ROWS):
        numbers = np.arange(first, min(first + BLOCK_ROWS, rows))
        block = np.empty(len(numbers), ROW)
        # An odd factor permutes the numbers below a power of two, so no key repeats.
        block["id"] = 10 ** (KEY_DIGITS - 1) + numbers * 2_654_435_761 % 2**40
        block["value"] = 10 ** (VALUE_DIGITS - 1) + numbers % 80_000
        yield block


def write_npy(path: Path, size: int) -> int:
    rows = size // ROW.itemsize
    header = repr({"descr": ROW.descr, "fortran_order": False, "shape": (rows,)}).ljust(117) + "\n"
    with path.open("wb") as file:
        file.write(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode())
        for block in blocks(rows):
            file.write(block.tobytes())
    return rows


def digits(numbers: NDArray[np.int64], width: int, end: str) -> NDArray[np.uint8]:
    text = np.full((len(numbers), width + 1), ord(end), np.uint8)
    for place in range(width):
        text[:, width - 1 - place] = numbers // 10**place % 10 + ord("0")
    return text


def write_csv(path: Path, size: int) -> int:
    rows = size // (KEY_DIGITS + VALUE_DIGITS + 2)
    with path.open("wb") as file:
        file.write(b"id,value\n")
        for block in blocks(rows):
            cells = [
                digits(block["id"], KEY_DIGITS, ","),
                digits(block["value"], VALUE_DIGITS, "\n"),
            ]
            file.write(np.hstack(cells).tobytes())
    return rows


def cost(command: list[str | Path], log: Path) -> str:
    """Runs the command, and gives its CPU time and peak resident memory."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read_text()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {peak / 1e6:,.0f} MB"


def measure(texeldb: Path, folder: Path, suffix: str, flags: list[str], megabytes: int) -> str:
    source, pack, log = folder / f"t.{suffix}", folder / "t.texel", folder / "log"
    rows = (write_csv if suffix == "csv" else write_npy)(source, megabytes * 10**6)
    packing = cost([texeldb, "pack", pack, source, *flags], log)
    source.unlink()
    opening = cost([texeldb, "info", pack], log)
    query = folder / "query.csv"
    query.write_text(f"{10 ** (KEY_DIGITS - 1) if flags else 0}\n")
    lookup: list[str | Path] = [texeldb, "lookup", pack, query, "--strict"]
    cost(lookup, log)  # Compiles the kernel and measures the device, which happens once.
    answering = cost(lookup, log)
    pack.unlink()
    name = f".{suffix}, by {'key' if flags else 'row'}"
    return f"| {name} | {megabytes:,} | {rows:,} | {packing} | {opening} | {answering} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="*", default=[20, 200, 2000])
    built = Path(__file__).resolve().parent.parent / "build/bin/texeldb"
    parser.add_argument("--texeldb", type=Path, default=built, help="the program to measure")
    options = parser.parse_args()

    print("| input | MB | rows | `pack` | `info` | `lookup` of one row |")
    print("|---|--:|--:|--:|--:|--:|")
    for suffix, flags in (("npy", []), ("csv", ["--key", "id"])):
        for megabytes in options.megabytes:
            with tempfile.TemporaryDirectory(prefix="texeldb-scale-") as folder:
                print(measure(options.texeldb, Path(folder), suffix, flags, megabytes), flush=True)


if __name__ == "__main__":
    main()
