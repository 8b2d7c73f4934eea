"""Every type, with its nulls, in from each library and out to each."""

import datetime as dt
import decimal
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import texeldb
from texeldb._arrays import to_array

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DAY = dt.date(1969, 12, 31)
MOMENT = dt.datetime(2024, 2, 29, 12, 0, 0, 1)


def round_trip(values):
    """The values, packed and then looked up by row."""
    table = texeldb.table({"x": values})
    return texeldb.open(table, device="host").table().lookup(np.arange(len(table)))


def listed(result):
    return [row[0] for row in result.to_rows()]


def arrow_columns():
    for name in INTEGERS:
        yield pa.array([np.iinfo(name).min, None, np.iinfo(name).max, 1], name)
    for name in ("float16", "float32", "float64"):
        yield pa.array(np.array([1.5, 0, -np.inf, 2], name), mask=np.arange(4) == 1)
    yield pa.array([True, None, False, True])
    yield pa.array([DAY, None, dt.date.max, DAY])
    yield pa.array([MOMENT, None, dt.datetime.min, MOMENT])
    yield pa.array(["née", None, "", "nul\0byte"])
    yield pa.array([[1, 2], None, [3, 4], [5, 6]], pa.list_(pa.float32(), 2))


@pytest.mark.parametrize("array", list(arrow_columns()), ids=lambda array: str(array.type))
def test_arrow_keeps_values_types_and_nulls(array):
    pieces = pa.chunked_array([array[:1], array[1:]])
    for given in (array, array[1:], array[2:], array[:0], array[1:2], pieces):
        result = round_trip(given)
        assert result.to_arrow()["x"].type == array.type
        assert result.to_arrow()["x"].to_pylist() == given.to_pylist() == listed(result)
        assert listed(pickle.loads(pickle.dumps(result))) == given.to_pylist()
        assert pa.table(result).equals(result.to_arrow())


@pytest.mark.parametrize("array", list(arrow_columns()), ids=lambda array: str(array.type))
def test_each_way_out_leads_back_in(array):
    result = round_trip(array)
    assert np.ma.getmaskarray(result["x"]).reshape(4, -1).any(axis=1).tolist() == [0, 1, 0, 0]
    assert result.to_pandas()["x"].isna().tolist() == [0, 1, 0, 0]
    assert listed(round_trip(result["x"])) == array.to_pylist()
    assert listed(round_trip(result.column("x"))) == array.to_pylist()
    assert listed(round_trip(array.to_pylist())) == array.to_pylist()
    through_pandas = round_trip(result.to_pandas()["x"]).to_arrow()["x"]
    assert through_pandas.cast(array.type).to_pylist() == array.to_pylist()


@pytest.mark.parametrize(
    ("given", "type_name", "expected"),
    [
        (np.array([1, 2, 3, 4], ">i4")[::-2], "int32", [4, 2]),
        (np.frombuffer(b"\0" + np.int64([7, 8]).tobytes(), np.int64, 2, 1), "int64", [7, 8]),
        (np.asfortranarray([[1, 2], [3, 4]]), "int64[2]", [[1, 2], [3, 4]]),
        (np.array(["a", "", "bcd"]), "string", ["a", "", "bcd"]),
        (np.array(["a", "ø"], ">U2"), "string", ["a", "ø"]),
        (np.array([b"a", "ø".encode()]), "string", ["a", "ø"]),
        (np.array(["1970-02", "NaT"], "datetime64[M]"), "date", [dt.date(1970, 2, 1), None]),
        (np.array([-1], "datetime64[ns]"), "timestamp_ns", [np.datetime64(-1, "ns")]),
        (np.array([MOMENT, "NaT"], "datetime64[ns]"), "timestamp", [MOMENT, None]),
        (np.array([5000], "datetime64[ps]"), "timestamp_ns", [np.datetime64(5, "ns")]),
        (
            [pd.Timestamp(7, tz="Etc/GMT-2"), MOMENT],
            "timestamp_ns",
            [np.datetime64(7, "ns"), MOMENT],
        ),
        (range(2**63 - 1, 2**63 + 1), "uint64", [2**63 - 1, 2**63]),
        ([[2**63 + 1, 1]], "uint64[2]", [[2**63 + 1, 1]]),
        ([decimal.Decimal("6.02E+23")], "float64", [6.02e23]),
        (pa.array([5, None], pa.decimal128(18)), "int64", [5, None]),
        ([2**64 - 1, 1], "uint64", [2**64 - 1, 1]),
        ([2**62 + 1, None], "int64", [2**62 + 1, None]),
        ([2**53 + 1, 2.0], "int64", [2**53 + 1, 2]),
        ([decimal.Decimal(2**64 - 1), None], "uint64", [2**64 - 1, None]),
        ([2**53, 0.5, 1e300], "float64", [2**53, 0.5, 1e300]),
        ([1, 2.5, decimal.Decimal("0.1")], "float64", [1, 2.5, 0.1]),
        (
            [MOMENT.replace(tzinfo=dt.timezone(dt.timedelta(hours=2)))],
            "timestamp",
            [MOMENT.replace(hour=10)],
        ),
        (range(5, 0, -2), "int64", [5, 3, 1]),
        (pd.Series([1.5, np.nan]), "float64", [1.5, None]),
        (pd.Series([2**62 + 1, None], dtype="Int64"), "int64", [2**62 + 1, None]),
        (pd.Series([True, None], dtype="boolean"), "bool", [True, None]),
        (pd.Series([1, None], dtype="uint8[pyarrow]"), "uint8", [1, None]),
        (pd.Series(["a", np.nan, pd.NA], dtype=object), "string", ["a", None, None]),
        (pd.Series(["a", None], dtype="string[python]"), "string", ["a", None]),
        (pd.Series([None], dtype="string[python]"), "string", [None]),
        (pd.Series(["b", None, "a"], dtype="category"), "string", ["b", None, "a"]),
        (pd.Series([7, None, 5], dtype="category"), "int64", [7, None, 5]),
        (
            pd.Series([MOMENT, None]).dt.tz_localize("Etc/GMT-2"),
            "timestamp",
            [MOMENT.replace(hour=10), None],
        ),
        (pd.Index([3, 4]), "int64", [3, 4]),
        (
            pa.DictionaryArray.from_arrays([2, 1, None, 0], ["a", None, "a"]),
            "string",
            ["a", None, None, "a"],
        ),
        (pa.array([None], pa.dictionary(pa.int8(), pa.string())), "string", [None]),
        (pa.array(["a", None], pa.string_view()), "string", ["a", None]),
        (pa.array([decimal.Decimal("19.99"), None]), "float64", [19.99, None]),
        (pa.array([decimal.Decimal(2**53 + 1), None]), "int64", [2**53 + 1, None]),
        (pa.array([DAY], pa.date64()), "date", [DAY]),
        (
            pa.array([0, None], pa.timestamp("s", "Asia/Tokyo")),
            "timestamp",
            [dt.datetime(1970, 1, 1), None],
        ),
        (pa.array([[1, 2], None, [3, None]]), "int64[2]", [[1, 2], None, None]),
    ],
)
def test_other_forms_of_a_column(given, type_name, expected):
    result = round_trip(given)
    assert (result.column("x").type, listed(result)) == (type_name, expected)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        (np.zeros(2, complex), TypeError, "complex128"),
        (np.zeros(2, "timedelta64[s]"), TypeError, "timedelta64"),
        (np.zeros(2, "V3"), TypeError, "V3"),
        (np.zeros((2, 2, 2)), ValueError, r"shape \(2, 2, 2\)"),
        (np.zeros((2, 0)), ValueError, r"shape \(2, 0\)"),
        (np.zeros((2, 2), bool), ValueError, "vectors of numbers"),
        (np.zeros((1, 5000)), ValueError, "4096"),
        (np.array([2**40], "datetime64[D]"), ValueError, "out of range"),
        (np.array([2**60], "datetime64[s]"), ValueError, "out of range|[Oo]verflow"),
        (np.array([b"\xff"]), ValueError, "utf-8"),
        (["\ud800"], ValueError, "surrogate"),
        (["a", 1], TypeError, "int and str"),
        ([True, 2], TypeError, "bool and int"),
        ([object()], TypeError, "object"),
        ([2**63, -1], ValueError, "neither int64 nor uint64"),
        ([2**70 + 1, None], ValueError, "neither int64 nor uint64"),
        ([2**70 + 1, 2.0], ValueError, "neither int64 nor uint64"),
        ([2**70 + 1, 0.5], ValueError, "would round"),
        ([[2**53 + 1, 0.5]], ValueError, "would round"),
        ([decimal.Decimal(2**70 + 1)], ValueError, "neither int64 nor uint64"),
        (pa.array([10**30], pa.decimal128(38)), ValueError, "neither int64 nor uint64"),
        (np.array([1], "datetime64[ps]"), ValueError, "too fine"),
        ([pd.Timestamp(1), dt.datetime.max], ValueError, "out of range|[Oo]verflow"),
        ([[1], [2, 3]], ValueError, "from 1 to 2 elements"),
        (5, TypeError, "not an array"),
        ("text", TypeError, "not an array"),
        ({1, 2}, TypeError, "not an array"),
        (pa.array([{"a": 1}]), TypeError, "struct"),
        (pa.array([["a"]]), TypeError, "only numbers"),
        (pa.array([[1], [2, 3]]), ValueError, "2 lengths"),
        (pa.DictionaryArray.from_arrays([5], ["a"], safe=False), ValueError, "index 5"),
        (pd.Series(pd.period_range("2024", periods=2)), TypeError, "Period"),
    ],
)
def test_what_is_no_column_is_refused_by_name(given, error, message):
    with pytest.raises(error, match=f"column 'x': .*({message})"):
        texeldb.table({"x": given})


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 2 brought strings of any length")
def test_numpys_strings_of_any_length():
    strings = np.array(["a", None], np.dtypes.StringDType(na_object=None))
    assert listed(round_trip(strings)) == ["a", None]


def test_a_large_id_is_never_rounded():
    with pytest.raises(ValueError, match="9007199254740993, which a float64 would round"):
        texeldb.table({"x": [2**53 + 1, float("nan")]})


def test_a_nan_in_numpy_or_arrow_is_a_value():
    for given in (np.array([np.nan]), pa.array([np.nan])):
        assert round_trip(given).to_arrow()["x"].null_count == 0


def test_a_lost_mask_leaves_blanks_not_zeros(host):
    found = host["products"].lookup([10, 99])
    assert np.isnan(np.asarray(found["price"])[1])
    assert np.asarray(found["category"]).tolist() == ["tea", None]
    days = host["rates"].lookup("none", DAY, columns="day")["day"]
    assert np.isnat(np.asarray(days)).all()


def test_changing_one_array_leaves_the_others_alone(host):
    found = host["bands"].lookup([1, 5])
    found["lo"][1] = 7
    assert found["hi"].mask.tolist() == [False, True]
    table = host.pack["bands"]
    table.read()["n"][0] = 99
    assert table.read()["n"].tolist() == [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        table.read().column("n").values[0] = 99


def test_numbers_are_not_copied_on_the_way_in():
    memory = np.zeros(3, np.int64)
    forms = [memory, np.ma.MaskedArray(memory), pd.Series(memory, copy=False), pa.array(memory)]
    forms.append(memory.view("datetime64[us]"))
    arrays = [to_array(form) for form in forms]
    memory[:] = 7
    for array in arrays:
        assert np.frombuffer(array.copy(), np.int64).tolist() == [7, 7, 7]


def test_numbers_are_not_copied_on_the_way_out(host):
    result = host["products"].lookup([10, 20, 30])
    memory = result.column("price").values
    assert np.shares_memory(memory, result["price"].data)
    assert np.shares_memory(memory, result.to_pandas()["price"].to_numpy())
    assert result.to_arrow()["price"].chunk(0).buffers()[1].address == memory.ctypes.data


def test_arrays_outlive_what_they_came_from():
    values, words = round_trip(np.arange(10**6))["x"], round_trip(["a", "b"]).column("x")
    round_trip(np.zeros(10**6, int))
    assert (values == np.arange(10**6)).all()
    assert words.to_numpy().tolist() == ["a", "b"]


def test_categoricals_hold_only_the_strings_that_occur(host):
    result = host["products"].lookup([20, 30, 20])
    assert result.to_pandas(categorical=True)["category"].cat.categories.tolist() == ["cups"]
    coded = result.to_arrow(categorical=True)["category"].chunk(0)
    assert (coded.dictionary.to_pylist(), coded.indices.to_pylist()) == (["cups"], [0, None, 0])


def test_a_few_strings_from_a_large_dictionary():
    table = texeldb.open(texeldb.table({"s": [f"w{i}" for i in range(999)]}), device="host").table()
    assert table.lookup([998, -1, 5, 998])["s"].tolist() == ["w998", None, "w5", "w998"]
