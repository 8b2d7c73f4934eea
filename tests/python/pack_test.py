import datetime as dt
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xarray as xr

import texeldb

ROWS = {"code": ["b", "a"], "size": [1.5, 2.5]}


def only_table(source, **options):
    return texeldb.open(texeldb.pack(source, **options), device="host").table()


def test_every_source_of_rows_gives_the_same_pack():
    Path("t.csv").write_text("code,size\nb,1.5\na,2.5\n")
    pq.write_table(pa.table(ROWS), "t.parquet")
    subprocess.run(
        [os.environ["TEXELDB_CLI"], "pack", "t.texel", "t.csv", "--key", "code"], check=True
    )
    sources = [
        "t.csv",
        Path("t.parquet"),
        ROWS,
        np.rec.fromarrays(list(ROWS.values()), names=list(ROWS)),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).set_index("code"),
        pd.DataFrame(ROWS).set_index("code")["size"],
        pa.table(ROWS),
        pa.table(ROWS).to_reader(),
        pa.record_batch(ROWS),
        xr.Dataset(coords={"code": ROWS["code"]}).assign(size=("code", ROWS["size"])),
        texeldb.table("t.csv").read(),
    ]
    for source in sources:
        packed = texeldb.pack(source, name="t", key="code")
        assert packed.to_bytes() == Path("t.texel").read_bytes(), source


def test_a_table_does_not_change_with_its_source():
    values = np.arange(3)
    table = only_table({"x": values})
    values[:] = 9
    assert table.lookup([0, 1, 2])["x"].tolist() == [0, 1, 2]


def test_saving_appending_and_loading(shop):
    texeldb.pack(shop["products"]).save("shop.texel")
    texeldb.pack(shop["rates"], shop["plane"]).save("shop.texel", append=True)
    data = Path("shop.texel").read_bytes()
    for source in ("shop.texel", data, memoryview(data), pickle.loads(pickle.dumps(shop))):
        with texeldb.open(source, device="host") as db:
            assert {"products", "rates", "plane"} <= set(db)
            assert db["products"].get(10) == {"category": "tea", "price": 4.5, "currency": "GBP"}
    assert list(texeldb.pack("shop.texel", [shop["ports"]])) == [
        "products",
        "rates",
        "plane",
        "ports",
    ]
    with pytest.raises(texeldb.DataError, match="products"):
        shop.save("shop.texel", append=True)
    assert Path("shop.texel").read_bytes() == data


def test_a_manifest():
    Path("t.csv").write_text("code,size\nb,1.5\n")
    Path("tables.toml").write_text('[tables.sizes]\nfile = "t.csv"\nkey = ["code"]\n')
    assert texeldb.pack("tables.toml")["sizes"].parameters == {"code": "string"}


def test_a_table_describes_itself(shop):
    rates = pickle.loads(pickle.dumps(shop["rates"]))
    assert (rates.name, rates.kind, len(rates)) == ("rates", "as-of", 3)
    assert rates.parameters == {"currency": "string", "day": "date"}
    assert rates.columns == {"currency": "string", "day": "date", "rate": "float64"}
    assert [(axis.name, axis.nodes.tolist(), axis.edge) for axis in shop["plane"].axes] == [
        ("x", [0, 1], "null"),
        ("y", [0, 1, 2], "null"),
    ]


def test_options_in_python_forms():
    frame = pd.DataFrame({"at": pd.to_datetime(["2024-01-01"]), "a,b": [-1], "x": [0.1], "o": [{}]})
    table = only_table(
        frame,
        asof="at",
        tolerance=dt.timedelta(hours=1),
        values=["a,b", "x"],
        type={"x": np.float32},
        unit={"x": "m"},
        missing=-1,
    )
    assert table.get(dt.datetime(2024, 1, 1, 1), columns=["a,b", "x"]) == {
        "a,b": None,
        "x": np.float32(0.1),
    }
    assert table.get(dt.datetime(2024, 1, 1, 1, 0, 1)) is None
    assert table.table.read().column("x").unit == "m"
    assert "'x' is rounded from float64 to float32" in table.table.notes[0]


def test_options_for_text():
    Path("t.txt").write_text("about\n1;5;2,5\n")
    options = {"skip": 1, "header": False, "separator": "semicolon", "decimal": "comma"}
    table = only_table(
        "t.txt", names=["lo", "hi", "x"], range=("lo", "hi"), half_open=True, **options
    )
    assert table.lookup([1, 5])["x"].tolist() == [2.5, None]


def test_grids_from_arrays():
    z = np.array([[0.0, 1], [2, 3], [4, 5]])
    axes = {"x": [0, 1, 2], "y": range(2)}
    long = pd.DataFrame({"y": [0, 1] * 3, "x": np.repeat([0, 1, 2], 2), "z": z.ravel()})
    np.save("z.npy", z)
    assert only_table(z, axes=axes).get(0.5, 0.5) == {"value": 1.5}
    assert only_table(np.stack([z, -z], axis=2), axes=axes).get(2, 0) == {"c0": 4, "c1": -4}
    assert only_table(long, axes=["x", "y"], edge={"x": "clamp"}).get(9, 1) == {"z": 5}
    assert only_table("z.npy", axis={"x": (0, 4), "y": (0, 1)}).get(4, 1) == {"value": 5}
    holed = only_table({"z": np.ma.masked_equal(z, 5)}, axes=axes)
    assert holed.lookup([0.5, 1.5], 0.5)["z"].tolist() == [1.5, None]


def test_a_grid_from_xarray():
    days = np.array(["2024-01-01", "2024-01-03"], "datetime64[ns]")
    heat = np.arange(8.0).reshape(2, 4)
    data = xr.Dataset(
        {
            "heat": (("time", "lon"), heat, {"units": "K"}),
            "cold": (("lon", "time"), -heat.T),
            "depth": ("lon", np.zeros(4)),
            "time_bounds": (("time", "ends"), np.zeros((2, 2))),
        },
        coords={
            "time": ("time", days, {"bounds": "time_bounds"}),
            "lon": ("lon", [0, 90, 180, 270], {"units": "degrees_east"}),
        },
    )
    table = only_table(data)
    assert table.get(dt.date(2024, 1, 2), -45) == {"heat": 3.5, "cold": -3.5}
    assert table.table.read().column("heat").unit == "K"
    assert "left out depth" in table.table.notes[0]
    assert only_table(data["heat"], method="nearest").get(days[1], 100) == {"heat": 5}
    assert only_table(xr.DataArray([0.0, 4.0], dims="i")).get(0.25) == {"value": 1}
    with pytest.raises(ValueError, match="cannot share a table"):
        texeldb.table(data, values=["heat", "depth"])
    with pytest.raises(ValueError, match="do not apply"):
        texeldb.table(data, key="lon")


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("absent.csv", {}, texeldb.FileError, "absent.csv"),
        ("absent.parquet", {}, texeldb.FileError, "absent.parquet"),
        (42, {}, TypeError, "named columns"),
        ({}, {}, texeldb.DataError, "0 columns"),
        ({"a": [1], "b": [1, 2]}, {}, texeldb.DataError, "'b' has 2 rows, but 'a' has 1"),
        ({"a": [1, 1]}, {"key": "a"}, texeldb.DataError, "row 0 and row 1"),
        ({"a": [1, None]}, {"key": "a"}, texeldb.DataError, "row 1"),
        (ROWS, {"key": "kode"}, texeldb.DataError, "code"),
        (ROWS, {"keys": "code"}, TypeError, "no option 'keys'"),
        (ROWS, {"asof": ["code", "size"]}, texeldb.UsageError, "one value"),
        (ROWS, {"range": "size"}, texeldb.UsageError, "two columns"),
        (ROWS, {"skip": 1}, texeldb.UsageError, "skip= is for files"),
        (
            pd.DataFrame([[1, 2]], columns=["a", "a"]),
            {"key": "a"},
            ValueError,
            "'a' is given twice",
        ),
        (np.zeros((2, 2, 2)), {}, ValueError, r"shape \(2, 2, 2\)"),
        (np.zeros((3, 2)), {"axes": {"x": [0, 1], "y": [0, 1, 2]}}, ValueError, r"make \(2, 3\)"),
        (np.zeros(2), {"axes": {"x": ["a", "b"]}}, texeldb.DataError, "an axis needs numbers"),
        (np.zeros(3), {"axes": {"x": [0, 2, 1]}}, texeldb.DataError, "'x'"),
        (np.zeros(0), {"axes": {"x": []}}, texeldb.DataError, "'x'"),
    ],
)
def test_what_cannot_be_packed(source, options, error, message):
    with pytest.raises(error, match=message):
        texeldb.pack(source, **options)


def test_what_cannot_be_opened(shop):
    with pytest.raises(OSError, match=r"absent\.texel"):
        texeldb.open("absent.texel")
    with pytest.raises(texeldb.DataError):
        texeldb.open(shop.to_bytes()[:-1])
    with pytest.raises(TypeError, match=r"texeldb\.pack"):
        texeldb.open(ROWS)
    with pytest.raises(texeldb.Error, match="no such card"):
        texeldb.open(shop, device="no such card")
    with pytest.raises(texeldb.UsageError, match="image-buffer"):
        texeldb.open(shop, storage="tape")
    with pytest.raises(TypeError, match="CommandQueue"):
        texeldb.open(shop, queue=12345)
    with pytest.raises(TypeError, match="one source"):
        texeldb.pack(shop["rates"], key="day")


def test_a_real_dataset_through_xarray_answers_as_its_file_does(samples):
    import h5py

    with h5py.File(samples / "ostia_monthly.nc") as file:
        names = ("time", "latitude", "longitude")
        coords = {name: (name, file[name][:]) for name in names}
        heat = file["surface_temperature"]
        data = xr.DataArray(np.ma.masked_equal(heat[:], heat.attrs["_FillValue"][0]), coords, names)
    data["longitude"].attrs["units"] = "degrees_east"
    recorded = pd.read_csv(samples / "answers/ostia_monthly.interp.csv")
    for source in (data, samples / "ostia_monthly.nc"):
        answers = only_table(source).lookup(recorded.iloc[:, :3].to_numpy())
        np.testing.assert_allclose(answers.to_pandas().iloc[:, 0], recorded.iloc[:, -1], rtol=1e-5)


def test_a_packs_tables_are_a_list_of_the_callers_own(shop):
    tables = shop.tables
    tables += [texeldb.table({"x": [1]}, name="more")]
    assert list(texeldb.pack(tables)) == [*shop, "more"]
