"""Tables and calls that between them make every kind of generated kernel."""

import uuid

import numpy as np

import texeldb


def grid(rank, dtype=np.float32, **options):
    axes = {f"x{i}": np.array([1, 2, 4, 8, 9]) if i % 2 else np.arange(1, 6) for i in range(rank)}
    values = np.indices((5,) * rank).sum(0).astype(dtype) + 1
    return texeldb.table({"z": values}, name="t", axes=axes, **options)


def products(**options):
    columns = {
        "id": [10, 20, 3 << 40],
        "name": ["tea", "cups", None],
        "price": [4.5, None, 8.0],
        "weight": np.float16([1, 2, 3]),
        "count": np.int8([1, 2, 3]),
        "vector": np.ones((3, 16), np.float32),
    }
    return texeldb.table(columns, name="t", **options)


def ranges(firsts, lasts):
    return texeldb.table({"a": firsts, "b": lasts, "n": [1, 2]}, name="t", range=("a", "b"))


TABLES = {
    "rows": lambda: products(),
    "key": lambda: products(key="id"),
    "dense key": lambda: products(key="count"),
    "string key": lambda: texeldb.table({"k": ["a", "b"], "n": [1, 2]}, name="t", key="k"),
    "two keys": lambda: products(key=["id", "count"]),
    "range": lambda: ranges([0, 9], [4, 19]),
    "float range": lambda: ranges([0.5, 9], [4.1, 19]),
    "as-of": lambda: products(key="count", asof="id"),
    "float as-of": lambda: texeldb.table({"x": [0.5, 2], "n": [1, 2]}, name="t", asof="x"),
    "networks": lambda: texeldb.table({"net": ["10.0.0.0/8", "1::/127"]}, name="t", cidr="net"),
    "uuid": lambda: texeldb.table({"k": [uuid.UUID(int=7)], "n": [1]}, name="t", key="k"),
    "scaled rows": lambda: texeldb.table({"x": [0.5, 2.25]}, name="t", precision="u8"),
    "nearest": lambda: grid(2, method="nearest"),
    "linear": lambda: grid(3, edge="extrapolate", inverse={"x0": "z"}),
    "wide": lambda: grid(6, np.float64, edge="clamp"),
    "logarithms": lambda: grid(2, log=["x1", "z"], edge={"x0": "wrap:7"}),
    "cubic": lambda: grid(2, method="cubic", inverse={"x0": "z"}),
    "pchip": lambda: grid(1, np.float64, method="pchip"),
    "tetrahedral": lambda: grid(3, method="tetrahedral"),
    "mixed": lambda: grid(3, method={"x0": "previous", "x1": "makima", "x2": "quintic"}),
    "halves": lambda: grid(3, precision="f16"),
    "scaled": lambda: grid(2, precision="i16"),
}  # fmt: skip

# On `products(key="id")`, and an input with integers `k` and floats `x`.
STATEMENTS = [
    "SELECT k + 1, k * k, k - 2, k // 3, k % 3, abs(k), least(k, 2) FROM input",
    "SELECT sqrt(x), ln(x), exp(x), pow(x, 2), sin(x), floor(x), round(x) FROM input",
    "SELECT CAST(x AS INTEGER), CAST(x AS FLOAT) FROM input",
    "SELECT name, price * x FROM input JOIN t ON k = t.id WHERE x > ?",
    "SELECT count(*), sum(k), sum(x), avg(x), min(k), max(x) FROM input",
    "SELECT name, sum(price), min(k), max(weight) FROM input JOIN t ON k = t.id GROUP BY name",
    "SELECT k, sum(x), count(*) FROM input GROUP BY k",
]


def look_up(kind, storage, **options):
    table = texeldb.open(TABLES[kind](), storage=storage, **options)["t"]
    texts = {"string": ["a"], "ip": ["::1"], "uuid": ["0" * 32]}
    queries = [texts.get(x) or np.ones(1, x) for _, x in table.table._core.parameters]
    assert table.lookup(*queries).note == ""
    if table.table.kind == "asof":
        table.lookup(*queries, direction="nearest", exact=False)
    if table.table.kind == "grid" and storage == "buffer":
        table.lookup(*(x.astype(np.float64) for x in queries), gradient=True, strict=True)
        if kind in ("linear", "cubic"):
            table.lookup(*queries, inverse=("x0", "z"))


def reduce_bags(how, **options):
    table = texeldb.open(products(key="id"), storage="buffer", **options)["t"]
    table.reduce([[10, 20], [10]], how=how)
    weights = np.float32([[1, 2]]) if how == "sum" else None
    table.reduce(np.array([[0, 1]]), how=how, by_row=True, columns="vector", weights=weights)
