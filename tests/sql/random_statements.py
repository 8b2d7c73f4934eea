"""Random statements over the sample tables, spelled for TexelDB and for DuckDB."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction

from random_expressions import KINDS, PARAMETER, Expr, Expressions, combine
from sample_tables import TYPES

# For each table: a join's condition, and the kinds of the values that go into it.
CONDITIONS = {
    "plain": ("T.rowid = {}", ["int"]),
    "dense": ("{} = T.k", ["int"]),
    "sparse": ("T.k = {}", ["int"]),
    "named": ("T.k = {}", ["str"]),
    "pairs": ("T.j = {} AND T.k = {}", ["int", "str"]),
    "spans": ("{} BETWEEN T.lo AND T.hi", ["int"]),
    "bands": ("T.lo <= {0} AND {0} < T.hi", ["f64"]),
    "tiers": ("T.k = {0} AND {1} >= T.lo AND T.hi >= {1}", ["str", "int"]),
    "ticks": ("T.t <= {}", ["time"]),
    "rates": ("T.k = {} AND {} >= T.t", ["str", "date"]),
}


@dataclass
class Output:
    expr: Expr
    tolerance: float = 0
    finish: object = None  # Makes the expected value from DuckDB's.


@dataclass
class Statement:
    ours: str
    parameters: list
    theirs: str
    outputs: list
    takes_input: bool
    may_overflow: bool = False


def exact_mean(values, count=None):
    """DuckDB's own sums depend on the order of the rows."""
    values = [value for value in values or [] if value is not None]
    if not values:
        return None
    if not all(math.isfinite(value) for value in values):
        return sum(value for value in values if not math.isfinite(value))
    return float(sum(map(Fraction, values)) / (count or len(values)))


def exact_sum(values):
    return exact_mean(values, 1)


def listed(items):
    return combine(", ".join(["{}"] * len(items)), *items)


class Builder:
    def __init__(self, seed, tables):
        self.rng = random.Random(seed)
        self.tables = {table.name: table for table in tables}
        self.expressions = Expressions(self.rng)
        self.takes_input = True

    def build(self):
        if self.rng.random() < 0.1:
            return self.overflowing()
        source = self.source()
        for index in range(self.rng.choice([0, 1, 1, 2, 3, 4])):
            source = combine("{} {}", source, self.join(f"t{index}"))
        if self.rng.random() < 0.6:
            conditions = self.expressions.any("bool", 2), self.expressions.any("bool", 1)
            form = self.rng.choice(["{} WHERE {}", "{} WHERE {} OR {}", "{} WHERE {} AND NOT {}"])
            source = combine(form, source, *conditions)
        return self.grouped(source) if self.rng.random() < 0.5 else self.rows(source)

    def add_columns(self, alias, table):
        for name, (type_name, values) in self.tables[table].columns.items():
            kind = TYPES[type_name][0]
            bound = max(abs(value or 0) for value in values) if kind == "int" else 0
            self.expressions.add_column(kind, f"{alias}.{name}", bound)
        self.expressions.add_column("int", f"{alias}.rowid", 1000)

    def source(self):
        table = "input" if self.rng.random() < 0.85 else self.rng.choice(list(CONDITIONS))
        self.takes_input = table == "input"
        self.add_columns("i", table)
        return Expr(f"{table} i", f"{table} i")

    def probe(self, kind, is_asof):
        """DuckDB takes an as-of condition only if it has a column on each side."""
        column = self.expressions.column(kind)
        if self.rng.random() < 0.6:
            return column
        value = self.expressions.any(kind, 1)
        # One value on two sides of a range cannot be two parameters.
        if PARAMETER in value.ours:
            return column
        return combine("coalesce({}, {})", column, value) if is_asof else value

    def join(self, alias):
        rng = self.rng
        table = rng.choice(list(CONDITIONS))
        is_asof = "--asof" in self.tables[table].flags
        form, kinds = CONDITIONS[table]
        if is_asof and rng.random() < 0.3:
            form = form.replace("<=", "<").replace(">=", ">")
        probes = [self.probe(kind, is_asof) for kind in kinds]
        condition = combine(form.replace("T.", alias + "."), *probes)
        self.add_columns(alias, table)
        if not is_asof and rng.random() < 0.25:
            condition = combine("{} AND {}", condition, self.expressions.any("bool", 1))
        words = ("ASOF " if is_asof else "") + rng.choice(
            ["", "INNER ", "LEFT ", "LEFT ", "LEFT ", "LEFT OUTER "]
        )
        return combine(f"{words}JOIN {table} {alias} ON {{}}", condition)

    def rows(self, source):
        make = self.expressions
        outputs = [
            Output(make.any(self.rng.choice([*KINDS, "uint"]), self.rng.randrange(4)))
            for _ in range(self.rng.randint(1, 6))
        ]
        if self.rng.random() < 0.3:
            outputs.append(Output(make.rounded(1), tolerance=1e-12))
        return self.statement(outputs, source, Expr("", "ORDER BY i.rowid"))

    def aggregate(self):
        make = self.expressions
        name = self.rng.choice(["count", "sum", "sum", "avg", "min", "max"])
        if name == "count" and self.rng.random() < 0.5:
            return Output(Expr("count(*)", "count(*)"))
        if name not in ("sum", "avg"):
            return Output(combine(name + "({})", make.any(self.rng.choice([*KINDS, "uint"]), 2)))
        if name == "sum" and self.rng.random() < 0.4:
            return Output(combine("sum({})", make.modest(2, 2**53)))
        value = make.any(self.rng.choice(["f32", "f64"] + ["int", "uint"] * (name == "avg")), 2)
        finish = exact_sum if name == "sum" else exact_mean
        return Output(combine(name + "({})", value, theirs="list({})"), finish=finish)

    def grouped(self, source):
        rng = self.rng
        keys = [
            Output(
                self.expressions.any(
                    rng.choice(["bool", "int", "str", "str", "date", "time", "uint"]),
                    rng.randrange(2),
                )
            )
            for _ in range(rng.choice([0, 1, 1, 2, 3]))
        ]
        outputs = keys + [self.aggregate() for _ in range(rng.randint(1, 5))]
        positions = [str(i + 1) for i in range(len(keys))]
        sortable = [i for i, output in enumerate(outputs) if not output.finish]
        order = [
            rng.choice([f"c{i}", str(i + 1)])
            + rng.choice(["", " ASC", " DESC"])
            + rng.choice(["", "", " NULLS FIRST", " NULLS LAST"])
            for i in rng.sample(sortable, min(len(sortable), rng.randrange(3)))
        ]
        limit = rng.choice(["", "", f"LIMIT {rng.randrange(8)}"])

        def tail(order):
            clauses = [("GROUP BY ", positions), ("ORDER BY ", order)]
            return " ".join(
                [words + ", ".join(items) for words, items in clauses if items] + [limit]
            )

        return self.statement(outputs, source, Expr(tail(order), tail(order + positions)))

    def overflowing(self):
        """One operation on extreme integers of a few rows, so that both must fail or neither."""
        self.add_columns("i", "input")
        a, b = Expr("i.big", "i.big"), self.expressions.column("int")
        narrow = self.rng.choice(
            ["TINYINT", "USMALLINT", "INTEGER", "UINTEGER", "UBIGINT", "BIGINT"]
        )
        cast = "CAST({} AS " + narrow + ")"
        value = self.rng.choice(
            [
                combine("{} " + self.rng.choice("+-*") + " {}", *self.rng.sample([a, b], 2)),
                combine("{} // {}", a, b, theirs="{} // nullif({}, 0)"),
                combine(self.rng.choice(["-{}", "abs({})"]), a),
                combine(cast, self.expressions.column(self.rng.choice(["int", "uint"]))),
                combine(cast, Expr("abs(i.x)", "abs(i.x)")),
            ]
        )
        rows = f"input i WHERE i.rowid % 50 = {self.rng.randrange(50)}"
        statement = self.statement([Output(value)], Expr(rows, rows), Expr("", "ORDER BY i.rowid"))
        statement.may_overflow = True
        return statement

    def statement(self, outputs, source, tail):
        named = [combine(f"{{}} AS c{i}", output.expr) for i, output in enumerate(outputs)]
        whole = combine("SELECT {} FROM {} {}", listed(named), source, tail)
        parts = whole.ours.split(PARAMETER)
        return Statement("?".join(parts[::2]), parts[1::2], whole.theirs, outputs, self.takes_input)
