"""Random grids and tables, and what SciPy and the packed engine say of them."""

import numpy as np
import scipy.interpolate
import scipy.sparse.linalg

import texeldb

# Each method at the ranks where it differs.
CASES = [
    ("nearest", 2),
    ("linear", 1),
    ("linear", 3),
    ("linear", 6),
    ("cubic", 1),
    ("cubic", 2),
    ("pchip", 1),
    ("tetrahedral", 3),
]


def random_grid(rank, channels=(2,), points=20, reach=0.0):
    """Uneven axes, of which the second descends. Points go `reach` of an axis past its ends."""
    random = np.random.default_rng(rank)
    counts = [5, 4, 4, 2, 2, 2][:rank] if rank < 4 else [3, 2, 2, 2, 2, 2]
    axes = [np.cumsum(random.uniform(0.5, 2, count)) for count in counts]
    axes[1:2] = [each[::-1].copy() for each in axes[1:2]]
    fractions = random.uniform(-reach, 1 + reach, (points, rank))
    ends = np.array([(each.min(), each.max()) for each in axes]).T
    return axes, random.normal(size=(*counts, *channels)), ends[0] + fractions * (ends[1] - ends[0])


def packed_answers(axes, values, points, method, edge):
    """NaN where there is none."""
    names = {f"x{i}": each for i, each in enumerate(axes)}
    edges = edge if isinstance(edge, str) else dict(zip(names, edge, strict=True))
    channels = {f"c{i}": values[..., i] for i in range(values.shape[-1])}
    table = texeldb.table(channels, name="t", axes=names, method=method, edge=edges)
    result = texeldb.open(table, device="host")["t"].lookup(*points.T)
    return np.stack([result[name].filled(np.nan) for name in channels], 1)


def scipys_answers(axes, values, points, method):
    exactly = {"solver": scipy.sparse.linalg.spsolve} if method == "cubic" else {}
    return scipy.interpolate.RegularGridInterpolator(axes, values, method, **exactly)(points)


def shop():
    """Its types need no `jax_enable_x64`."""
    products = {
        "id": np.int32([10, 20, 30]),
        "price": np.ma.masked_array(np.float32([4.5, 0, 8]), [False, True, False]),
        "vector": np.arange(6, dtype=np.float32).reshape(3, 2),
    }
    bands = {"first": np.int32([0, 10]), "last": np.int32([4, 19]), "band": np.int32([1, 2])}
    return texeldb.open(
        texeldb.pack(
            texeldb.table(products, name="products", key="id"),
            texeldb.table(bands, name="bands", range=("first", "last")),
            texeldb.table(
                {"code": ["SFO", "OSL"], "n": np.int32([1, 2])}, name="ports", key="code"
            ),
        )
    )
