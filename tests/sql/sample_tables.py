"""Random tables and input, full of edge values, for both TexelDB and DuckDB."""

import datetime
import itertools
import math
import random
from dataclasses import dataclass

import numpy as np

INT64_MAX = 2**63 - 1
EXTREMES = [0, 1, -1, 2, 2**31 - 1, -(2**31), 2**32, 2**53 + 1, 2**62, INT64_MAX, -INT64_MAX - 1]
UNSIGNED = [0, 1, 7, 2**32, INT64_MAX, 2**63, 2**64 - 1]
FLOATS = [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 0.1, 1e20, -1e20, math.inf, -math.inf, math.nan]
PACKED_STRINGS = ["tea", "Tea", "cups", "NA", "007", "é", "it's", "a b", "z"]
FOREIGN_STRINGS = ["7", "te", "teas", "B", "zz", "ü"]
EPOCH = datetime.date(1970, 1, 1)
DAYS = [-366, -1, 0, 59, 11016, 19722, 19723, 19782, 19783, 19900]

# For each type: its kind in expressions, in NumPy, and in DuckDB, whose narrow integers would
# overflow sooner than TexelDB's, which computes in 64 bits.
TYPES = {
    "bool": ("bool", "?", "BOOLEAN"),
    "int8": ("int", "i1", "BIGINT"),
    "uint16": ("int", "u2", "BIGINT"),
    "int32": ("int", "i4", "BIGINT"),
    "int64": ("int", "i8", "BIGINT"),
    "uint64": ("uint", "u8", "UBIGINT"),
    "float32": ("f32", "f4", "FLOAT"),
    "float64": ("f64", "f8", "DOUBLE"),
    "string": ("str", "U8", "VARCHAR"),
    "date": ("date", "M8[D]", "DATE"),
    "timestamp": ("time", "M8[us]", "TIMESTAMP"),
}


@dataclass
class Table:
    name: str
    flags: str
    columns: dict  # From a name to its type and values; None is null.

    def save(self, path):
        arrays = {}
        for name, (type_name, values) in self.columns.items():
            blank = np.zeros((), TYPES[type_name][1])
            filled = [blank if value is None else value for value in values]
            arrays[name] = np.array(filled, blank.dtype)
            if None in values:
                arrays[name + "_null"] = np.array([value is None for value in values])
        np.save(path, np.rec.fromarrays(list(arrays.values()), names=list(arrays)))

    def load(self, duck):
        fields = [f"{name} {TYPES[column[0]][2]}" for name, column in self.columns.items()]
        duck.execute(f"CREATE TABLE {self.name} ({', '.join(fields)})")
        # As text, since a NaN parameter would become a null.
        rows = zip(*(values for _, values in self.columns.values()), strict=True)
        duck.executemany(
            f"INSERT INTO {self.name} VALUES ({', '.join('?' * len(fields))})",
            [[None if value is None else str(value) for value in row] for row in rows],
        )


def day(number):
    return EPOCH + datetime.timedelta(days=number)


def moment(days, microseconds):
    return datetime.datetime.combine(day(days), datetime.time()) + datetime.timedelta(
        microseconds=microseconds
    )


def value_makers(rng, strings):
    def real():
        return rng.choice(FLOATS) if rng.random() < 0.2 else round(rng.uniform(-30, 30), 2)

    times_of_day = [0, 1, 59_999_999, 3_600_000_000, 45_296_789_012, 86_399_999_999]
    return {
        "flag": ("bool", lambda: rng.random() < 0.5),
        "tiny": ("int8", lambda: rng.choice([-128, 127, *range(-4, 12)])),
        "small": ("uint16", lambda: rng.choice([65535, *range(40)])),
        "n": ("int32", lambda: rng.randint(-20, 120)),
        "big": ("int64", lambda: rng.choice(EXTREMES)),
        "huge": ("uint64", lambda: rng.choice(UNSIGNED)),
        "f": ("float32", lambda: float(np.float32(real()))),
        "x": ("float64", real),
        "s": ("string", lambda: rng.choice(strings)),
        "d": ("date", lambda: day(rng.choice(DAYS) + rng.randint(-1, 1))),
        "ts": ("timestamp", lambda: moment(rng.choice(DAYS), rng.choice(times_of_day))),
    }


def make_tables(seed):
    """The input, then the packed tables."""
    rng = random.Random(seed)

    def table(name, flags, keys, rows=None, strings=PACKED_STRINGS):
        rows = rows or len(next(iter(keys.values()))[1])
        order = rng.sample(range(rows), rows)
        columns = {key: (kind, [values[i] for i in order]) for key, (kind, values) in keys.items()}
        for column, (type_name, make) in value_makers(rng, strings).items():
            nulls = rng.choice([0, 0.15, 0.15])
            values = [None if rng.random() < nulls else make() for _ in range(rows)]
            columns[column] = (type_name, values)
        return Table(name, flags, columns)

    def some_pairs(first, second):
        return rng.sample([(a, b) for a in first for b in second], len(first) * len(second) // 2)

    def keys(pairs, **types):
        return {name: (types[name], [pair[i] for pair in pairs]) for i, name in enumerate(types)}

    starts = sorted(rng.sample(range(-30, 130), 20))
    spans = [(a, rng.randrange(a, b)) for a, b in itertools.pairwise(starts)]
    spans = [(-INT64_MAX - 1, -(2**31)), *spans, (2**53 + 1, INT64_MAX)]
    bands = [(a / 4, (a + 9) / 4) for a in range(-90, 90, 9) if a % 5]
    keyed_spans = [(s, a, a + 14) for s, a in some_pairs(PACKED_STRINGS, range(-20, 120, 20))]
    sparse = sorted({*EXTREMES[::2], *rng.sample(range(-20, 120), 60)})
    moments = [moment(d, 3_600_000_000 * rng.randrange(2)) for d in DAYS[1:]]
    return [
        table("input", "", {}, 150, PACKED_STRINGS + FOREIGN_STRINGS),
        table("plain", "", {}, 45),
        table("dense", "--key k", {"k": ("int32", range(3, 50))}),
        table("sparse", "--key k", {"k": ("int64", sparse)}),
        table("named", "--key k", {"k": ("string", PACKED_STRINGS[1:])}),
        table(
            "pairs",
            "--key k,j",
            keys(some_pairs(PACKED_STRINGS, range(12)), k="string", j="int8"),
        ),
        table("spans", "--range lo,hi", keys(spans, lo="int64", hi="int64")),
        table("bands", "--range lo,hi --half-open", keys(bands, lo="float64", hi="float64")),
        table(
            "tiers",
            "--key k --range lo,hi",
            keys(keyed_spans, k="string", lo="int32", hi="int32"),
        ),
        table("ticks", "--asof t", {"t": ("timestamp", moments)}),
        table(
            "rates",
            "--key k --asof t",
            keys(some_pairs(PACKED_STRINGS, [day(d) for d in DAYS]), k="string", t="date"),
        ),
    ]
