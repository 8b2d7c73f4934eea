"""Random typed expressions, spelled for TexelDB and for DuckDB.

The spellings differ where the result types do. No expression can overflow, since the two engines
need not meet an overflow on the same rows, and none rounds in a way that a device may choose.
"""

from dataclasses import dataclass

import numpy as np
from sample_tables import DAYS, EXTREMES, FOREIGN_STRINGS, PACKED_STRINGS, day, moment

KINDS = ["bool", "int", "int", "f32", "f64", "str", "date", "time"]
COMPARISONS = ["=", "<>", "!=", "<", "<=", ">", ">="]
UNITS = ["year", "quarter", "month", "day", "hour", "minute", "second", "millisecond"]
PARAMETER = "\0"  # Around the value of a ?, until the statement is whole.


@dataclass(frozen=True)
class Expr:
    ours: str
    theirs: str
    bound: int = 0  # On an integer's magnitude.


def combine(form, *operands, theirs=None, bound=None):
    return Expr(
        form.format(*(each.ours for each in operands)),
        (theirs or form).format(*(each.theirs for each in operands)),
        max((each.bound for each in operands), default=0) if bound is None else bound,
    )


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


class Expressions:
    def __init__(self, rng):
        self.rng = rng
        self.columns = {kind: [] for kind in [*KINDS, "uint"]}

    def add_column(self, kind, name, bound=0, theirs=None):
        self.columns[kind].append(Expr(name, theirs or name, bound))

    def column(self, kind):
        return self.rng.choice(self.columns[kind]) if self.columns[kind] else self.literal(kind)

    def literal(self, kind):
        rng = self.rng
        if kind in ("int", "uint"):
            value = rng.choice(EXTREMES) if rng.random() < 0.1 else rng.randint(-5, 40)
            ours = f"CAST({PARAMETER}{value}{PARAMETER} AS BIGINT)" if rng.random() < 0.1 else value
            return Expr(f"({ours})", f"'{value}'::BIGINT", abs(value))
        if kind in ("f32", "f64"):
            value = rng.choice([0.1, 0.5, 2.5, -1.25, 3.0, 1e10, 0.0])
            if kind == "f32":
                return Expr(f"CAST({value} AS FLOAT)", f"'{float(np.float32(value))}'::FLOAT")
            return Expr(f"CAST({value} AS DOUBLE)", f"'{value}'::DOUBLE")
        text = {
            "bool": rng.choice(["TRUE", "FALSE"]),
            "str": quoted(rng.choice([*PACKED_STRINGS, *FOREIGN_STRINGS, "m"])),
            "date": f"DATE '{day(rng.choice(DAYS))}'",
            "time": f"TIMESTAMP '{moment(rng.choice(DAYS), rng.choice([0, 3_600_000_000]))}'",
        }[kind]
        return Expr(text, text)

    def any(self, kind, depth):
        roll = self.rng.random()
        if depth == 0 or kind == "uint" or roll < 0.15:
            return self.literal(kind) if self.rng.random() < 0.2 else self.column(kind)
        if roll < 0.35 or kind == "str":
            return self.choice(kind, depth - 1)
        return getattr(self, "make_" + kind)(depth - 1)

    def modest(self, depth, limit=2**25):
        """An integer that is safe to compute with."""
        value = self.any("int", depth)
        return value if value.bound <= limit else combine("({} % 1000)", value, bound=1000)

    def choice(self, kind, depth):
        a, b, c = (self.any(kind, depth) for _ in range(3))
        form = self.rng.randrange(6)
        if form == 0:
            return combine("CASE WHEN {} THEN {} END", self.any("bool", depth), a)
        if form == 1:
            when = self.any("bool", depth), self.any("bool", depth)
            return combine(
                "CASE WHEN {} THEN {} WHEN {} THEN {} ELSE {} END", when[0], a, when[1], b, c
            )
        if form == 2:
            subject = self.rng.choice(["int", "str"])
            tested, tried = self.any(subject, depth), self.literal(subject)
            return combine("CASE {} WHEN {} THEN {} ELSE {} END", tested, tried, a, b)
        if form == 3:
            return combine("coalesce({}, {}, {})", a, b, c)
        name = self.rng.choice(["ifnull", "nullif", "least", "greatest"])
        either = combine(name + "({}, {})", a, b)
        # Either zero may win a tie, and a division would tell them apart.
        return combine("({} + 0)", either) if kind in ("f32", "f64") else either

    def make_bool(self, depth):
        rng = self.rng
        kind = rng.choice([*KINDS, "uint"])
        alike = {"date": "time", "time": "date", "f32": "f64", "uint": "int"}.get(kind, kind)
        a, b = self.any(kind, depth), self.any(rng.choice([kind, kind, alike]), depth)
        negation = rng.choice(["", "", "NOT "])
        form = rng.randrange(10)
        if form < 3:
            return combine("({} " + rng.choice(COMPARISONS) + " {})", a, b, bound=0)
        if form == 3:
            return combine(
                "({} " + negation + "BETWEEN {} AND {})", a, b, self.any(kind, 0), bound=0
            )
        if form == 4:
            last = rng.choice([Expr("NULL", "NULL"), self.literal(kind), self.literal(kind)])
            return combine(
                "({} " + negation + "IN ({}, {}, {}))", a, b, self.literal(kind), last, bound=0
            )
        if form == 5:
            return combine("({} IS " + negation + "NULL)", a, bound=0)
        if form == 6:
            name = rng.choice(["isnan", "isinf", "isfinite"])
            return combine("(" + negation + name + "({}))", self.any("f64", depth), bound=0)
        operator = rng.choice(["AND", "OR"])
        left, right = self.any("bool", depth), self.any("bool", depth)
        return combine("(" + negation + "{} " + operator + " {})", left, right, bound=0)

    def make_int(self, depth):
        rng = self.rng
        a, b = self.modest(depth), self.modest(depth)
        time = rng.choice(["date", "time"])
        form = rng.randrange(10)
        if form < 2:
            return combine("({} " + rng.choice("+-") + " {})", a, b, bound=a.bound + b.bound)
        if form == 2:
            return combine("({} * {})", a, b, bound=a.bound * b.bound)
        if form == 3:
            operator = rng.choice(["//", "%"])
            theirs = "({} " + operator + " nullif({}, 0))"
            return combine("({} " + operator + " {})", a, b, theirs=theirs)
        if form == 4:
            name = rng.choice(["-", "abs", "sign"])
            return combine("(" + name + "({}))", a, theirs=name + "({})::BIGINT", bound=a.bound + 1)
        if form == 5:
            return combine(
                "CAST({} AS INTEGER)", self.any("bool", depth), theirs="{}::BIGINT", bound=1
            )
        if form == 6:
            real = self.any(rng.choice(["f32", "f64"]), depth)
            return combine(
                "CASE WHEN abs({0}) < 1000000 THEN CAST({0} AS BIGINT) END", real, bound=10**6
            )
        if form == 7:
            part = rng.choice([*UNITS[:-1], "dayofweek"])
            spelled = rng.choice([part + "({})", "EXTRACT(" + part + " FROM {})"])
            return combine(spelled, self.any(time, depth), bound=3000)
        if form == 8:
            return combine(
                "({} - {})", self.any("date", depth), self.any("date", depth), bound=10**5
            )
        spelled = "date_diff('" + rng.choice(UNITS) + "', {}, {})"
        return combine(spelled, self.any(time, depth), self.any(time, depth), bound=10**13)

    def make_real(self, kind, depth, operators):
        rng = self.rng
        type_name = {"f32": "FLOAT", "f64": "DOUBLE"}[kind]
        a = self.any(kind, depth)
        form = rng.randrange(6)
        if form < 3:
            other = rng.choice([kind, kind, "f32", "int"])
            b = self.modest(depth, 2**24) if other == "int" else self.any(other, depth)
            return combine("({} " + rng.choice(operators) + " {})", a, b, bound=0)
        if form == 3:
            source = self.any(rng.choice(["int", "uint", "f32"]), depth)
            return combine("CAST({} AS " + type_name + ")", source, bound=0)
        return combine(
            "(" + rng.choice(["-", "abs", "floor", "ceil", "trunc", "round"]) + "({}))", a
        )

    def make_f32(self, depth):
        return self.make_real("f32", depth, "+-*")

    def make_f64(self, depth):
        return self.make_real("f64", depth, "+-*/")

    def make_date(self, depth):
        if self.rng.random() < 0.3:
            return combine("CAST({} AS DATE)", self.any("time", depth))
        operator = self.rng.choice("+-")
        days = self.modest(depth, 1000)
        theirs = "({} " + operator + " {}::INTEGER)"
        return combine(
            "({} " + operator + " {})", self.any("date", depth), days, theirs=theirs, bound=0
        )

    def make_time(self, depth):
        return combine("CAST({} AS TIMESTAMP)", self.any("date", depth))

    def rounded(self, depth):
        """A function whose last bits may differ, of an argument that DuckDB does not refuse."""
        forms = ["sqrt({0})", "cbrt({0})", "exp({0})", "ln({0})", "log({0})", "log2({0})"]
        forms += ["sin({0})", "cos({0})", "atan({0})", "tanh({0})", "atan2({0}, 2)", "({0} ^ 2.5)"]
        forms += ["degrees({0})", "radians({0})", "asin({0} / 100)", "acos({0} / 100)", "({0} % 3)"]
        guarded = "CASE WHEN {0} > 0.001 AND {0} < 100 THEN " + self.rng.choice(forms) + " END"
        return combine(guarded, self.any("f64", depth))
