"""Compares `texeldb query` with DuckDB on seeded random statements."""

import argparse
import collections
import itertools
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
from random_statements import Builder
from sample_tables import make_tables

STATEMENTS_PER_PACK = 200
STORAGES = ["buffer", "image", "image-buffer"]
OVERFLOW = "overflow"


class Pair:
    """The same tables in both engines."""

    def __init__(self, program, folder, seed):
        self.program = program
        self.folder = folder
        self.tables = make_tables(seed)
        self.duck = duckdb.connect(config={"threads": 1})
        # Its rewrites move arithmetic across comparisons, and assume that no value is a NaN.
        self.duck.execute("PRAGMA disable_optimizer")
        (folder / "all.texel").unlink(missing_ok=True)
        for table in self.tables:
            table.save(folder / f"{table.name}.npy")
            table.load(self.duck)
        for table in self.tables[1:]:
            flags = table.flags.split()
            self.run(
                "pack", "all.texel", f"{table.name}.npy", "--append", *flags
            ).check_returncode()

    def run(self, *words):
        return subprocess.run(
            [self.program, *words], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def ours(self, statement, place):
        words = ["input.npy"] * statement.takes_input + place
        words += [f"--param={value}" for value in statement.parameters]
        outcome = self.run("query", "all.texel", statement.ours, "-o", "out.npy", *words)
        if outcome.returncode != 0:
            overflowed = outcome.returncode == 1 and re.search("overflow|not fit", outcome.stderr)
            return OVERFLOW if overflowed else f"status {outcome.returncode}: {outcome.stderr}"
        result = np.load(self.folder / "out.npy")
        columns = []
        for name in (f"c{i}" for i in range(len(statement.outputs))):
            nulls = result[name + "_null"] if name + "_null" in result.dtype.names else False
            columns.append(np.ma.array(result[name], mask=nulls).tolist())
        return list(zip(*columns, strict=True))

    def theirs(self, statement):
        try:
            rows = self.duck.execute(statement.theirs).fetchall()
        except (duckdb.OutOfRangeException, duckdb.ConversionException):
            if statement.may_overflow:
                return OVERFLOW
            raise
        finishers = [output.finish or (lambda value: value) for output in statement.outputs]
        return [tuple(f(value) for f, value in zip(finishers, row, strict=True)) for row in rows]


def same_value(ours, theirs, output):
    if isinstance(ours, float) and isinstance(theirs, float):
        both_nan = math.isnan(ours) and math.isnan(theirs)
        return both_nan or math.isclose(ours, theirs, rel_tol=output.tolerance)
    return type(ours) is type(theirs) and ours == theirs


def difference(statement, ours, theirs):
    if isinstance(ours, str) or isinstance(theirs, str):
        return "" if ours == theirs else f"ours: {str(ours)[:2000]}\nDuckDB: {str(theirs)[:300]}"
    for index, (our_row, their_row) in enumerate(zip(ours, theirs, strict=False)):
        if not all(map(same_value, our_row, their_row, statement.outputs)):
            return f"row {index} is {our_row}, and in DuckDB {their_row}"
    return "" if len(ours) == len(theirs) else f"{len(ours)} rows, and in DuckDB {len(theirs)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).resolve())
    parser.add_argument("--first", type=int, default=0, help="the first statement's seed")
    parser.add_argument("--host", type=int, default=400, help="statements to run on the host")
    parser.add_argument(
        "--device", type=int, default=18, help="and on the device, in each storage by turns"
    )
    options = parser.parse_args()

    places = [["--device", "host"]] * options.host
    places += [["--storage", STORAGES[i % len(STORAGES)]] for i in range(options.device)]
    counts = collections.Counter()
    cases = enumerate(places, options.first)
    with tempfile.TemporaryDirectory() as folder:
        for pack, group in itertools.groupby(cases, lambda case: case[0] // STATEMENTS_PER_PACK):
            pair = Pair(options.program, Path(folder), pack)
            for seed, place in group:
                statement = Builder(seed, pair.tables).build()
                theirs = pair.theirs(statement)
                found = difference(statement, pair.ours(statement, place), theirs)
                kind = "overflow" if theirs == OVERFLOW else "give rows" if theirs else "give none"
                counts["DIFFER" if found else kind] += 1
                if found:
                    print(f"seed {seed}, {' '.join(place)}: {statement.ours}", statement.parameters)
                    print(found, end="\n\n", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in counts.items()))
    return 1 if counts["DIFFER"] or counts["give rows"] < len(places) // 2 else 0


if __name__ == "__main__":
    sys.exit(main())
