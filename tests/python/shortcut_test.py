"""A call without options takes a short way, which must give what the long way does."""

import numpy as np
import pytest

import texeldb

COLUMNS = {
    "id": [3, 7, 2**40],
    "name": ["tea", None, "Ångström"],
    "price": np.float16([0.1, np.nan, 4]),
    "flag": [True, False, None],
    "big": np.uint64([2**64 - 1, 0, 5]),
}


def opened(columns, **options):
    return texeldb.open(texeldb.table(columns, name="t", **options), device="host")["t"]


def outcome(call):
    try:
        found = call()
    except (TypeError, ValueError, texeldb.Error) as error:
        return type(error), str(error)
    if isinstance(found, texeldb.Result):
        return found.shape, found.found.tolist(), repr(found.to_rows()), found.keys()
    return repr(found)


ARGUMENTS = [
    *(np.array([3, 4, 7], kind) for kind in ["i1", "u2", "i4", "u8", "f2", "f4", "f8", ">i4", "?"]),
    np.arange(10)[::3],
    np.array([[3, 7]]),
    np.array([], np.int32),
    np.ma.array([3, 7], mask=[True, False]),
    np.array([3], "datetime64[D]"),
    np.frombuffer(b"\0" + np.int32([3, 7]).tobytes(), np.int32, offset=1),
    *(3, 7, 4, 2**40, 2**63, 7.0, 7.5, float("nan"), True, "tea", "\udc80", None),
]


@pytest.mark.parametrize("query", ARGUMENTS, ids=ascii)
@pytest.mark.parametrize("key", ["id", "word"])
def test_a_key_gives_the_same_either_way(key, query):
    table = opened(COLUMNS | {"word": ["tea", "cups", "jam"]}, key=key)
    names = [name for name in [*COLUMNS, "word"] if name != key]
    for call in (table.lookup, table.get):
        assert outcome(lambda: call(query)) == outcome(lambda: call(query, columns=names))  # noqa: B023


@pytest.mark.parametrize(
    "point",
    [
        (0.5, 1),
        (9.0, 0.5),
        (np.float32([0.5, 2]), np.float64([0.25, 1])),
        (0.5, np.ones(3)),
        (np.ones(3), 0.5),
        (np.ones(3), np.ones(2)),
        (np.ones((4, 2)),),
        (0.5,),
    ],
)
def test_a_point_gives_the_same_either_way(point):
    table = opened({"v": np.arange(6.0).reshape(2, 3)}, axes={"x": [0, 1], "y": [0, 1, 2]})
    for call in (table.lookup, table.get):
        assert outcome(lambda: call(*point)) == outcome(lambda: call(*point, columns=["v"]))  # noqa: B023


def test_times_and_vectors_come_back_as_pythons_own():
    table = opened({"day": np.array(["2024-02-29"], "datetime64[D]"), "v": np.float32([[1, 2]])})
    assert table.get(0) == {"day": np.datetime64("2024-02-29").item(), "v": [1, 2]}


def test_it_sees_updates_and_its_result_can_be_written_again():
    table = opened({"v": [1, 2]})
    first = table.lookup(np.array([0, 1]))
    table.database.update(texeldb.table({"v": [5, 6]}, name="t"))
    assert table.get(1) == {"v": 6}
    assert table.lookup(np.array([1, 0]), out=first)["v"].tolist() == [6, 5]
    table.database.close()
    with pytest.raises(texeldb.UsageError, match="closed"):
        table.get(1)
