"""Names, units, pandas' indexes and xarray's dimensions are heeded, or else refused."""

import datetime as dt
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr

import texeldb

JOIN = "SELECT price FROM input JOIN products ON id = product"


def opened(source, **options):
    return texeldb.open(texeldb.table(source, name="t", **options), device="host").table()


@pytest.fixture(scope="module")
def earth():
    """Its value is ten times the latitude plus the altitude."""
    axes = {"latitude": [0, 1], "altitude": [0, 1]}
    return opened({"v": np.array([[0.0, 1], [10, 11]])}, axes=axes, unit={"altitude": "m"})


@pytest.mark.parametrize(
    "form",
    [
        dict,
        pd.DataFrame,
        pa.table,
        lambda columns: pd.DataFrame(columns).to_records(index=False),
        lambda columns: xr.Dataset({name: ("p", values) for name, values in columns.items()}),
    ],
)
def test_columns_meet_parameters_by_name(earth, form):
    assert earth.lookup(form({"Altitude (m)": [1], "LAT": [0]}))["v"].tolist() == [1]
    strangers = form({"a": [1], "b": [0]})
    with pytest.raises(texeldb.DataError, match="by_position=True"):
        earth.lookup(strangers)
    assert earth.lookup(strangers, by_position=True)["v"].tolist() == [10]
    assert earth.lookup(form({"altitude": [1], "lat": [0]}), by_position=True)["v"][0] == 10
    with pytest.raises(texeldb.DataError, match="ft"):
        earth.lookup(form({"altitude (ft)": [1], "lat": [0]}))


def test_what_has_no_column_names_goes_by_position(earth):
    assert earth.lookup(pd.DataFrame([[1, 0]]))["v"][0] == 10
    assert earth.lookup(pd.Series([1], name="altitude"), pd.Series([0], name="lat"))["v"][0] == 10


def test_an_index_gives_a_parameter_only_by_name(earth, host):
    frame = pd.DataFrame({"altitude": [1]}, pd.Index([0], name="lat"))
    assert earth.lookup(frame)["v"][0] == 1
    with pytest.raises(texeldb.DataError, match="latitude"):
        earth.lookup(frame.rename_axis("order"))
    orders = pd.DataFrame({"product": [10]}, pd.Index([30], name="order"))
    assert host["products"].lookup(orders).to_pandas()["price"].to_dict() == {30: 4.5}
    assert host["products"].lookup(orders.rename_axis("ID"))["price"][0] == 8


def test_units_that_disagree_are_refused(earth):
    def heights(unit):
        return xr.DataArray([1], dims="p", attrs={"units": unit})

    assert earth.lookup(0, heights("metres"))["v"][0] == 1
    feet = opened({"h": [1]}, unit={"h": "ft"}).lookup([0]).column("h")
    for queries in ((0, heights("km")), ({"lat": 0, "altitude": heights("km")},), (0, feet)):
        with pytest.raises(texeldb.DataError, match=r"km|ft"):
            earth.lookup(*queries)


def test_xarray_arguments_pair_and_broadcast_by_dimension(earth, host):
    lat, up = xr.DataArray([0, 1], dims="y"), xr.DataArray([0, 0.5, 1], dims="z")
    expected = [[0, 0.5, 1], [10, 10.5, 11]]
    mesh = xr.broadcast(lat, up)
    dataset = xr.Dataset(coords={"altitude": up, "lat": lat})
    for queries in ((lat, up), (mesh[0], mesh[1].T), (lat.variable, mesh[1].T), (dataset,)):
        found = earth.lookup(*queries)
        assert (found["v"].tolist(), found.dims) == (expected, ("y", "z"))
    assert earth.lookup(lat[1], [0, 1])["v"].tolist() == [10, 11]
    assert earth.lookup(lat, lat.rename(y="x")).shape == (2, 2)
    with pytest.raises(ValueError, match="do not align"):
        earth.lookup(lat.assign_coords(y=[1, 2]), lat.assign_coords(y=[2, 1]))

    ids = xr.DataArray([[0, 1], [2, 3]], dims=("bag", "item"))
    weights = xr.DataArray([[1, 0], [1, 0]], dims=("item", "bag"))
    assert host["vectors"].reduce(ids, weights=weights)["v"].tolist() == [[2, 4], [0, 0]]
    for given in ({"a": ids, "b": weights}, xr.Dataset({"a": ids, "b": weights})):
        assert host.query("SELECT a * b AS c FROM input", given)["c"].tolist() == [0, 1, 0, 0]
    with pytest.raises(ValueError, match="different rows"):
        host.query("SELECT sum(b) FROM input", xr.Dataset({"a": ids, "b": lat}))


def test_xarray_columns_of_a_table_pair_by_dimension():
    z = xr.DataArray([[0.0, 1], [2, 3]], {"y": [0, 1], "x": [5, 6]})
    assert opened({"z": z}, axes={"x": [5, 6], "y": [0, 1]}).get(6, 0) == {"z": 1}
    assert opened({"z": z}, axes={"east": z["x"], "north": z["y"]}).get(6, 0) == {"z": 1}
    with pytest.raises(ValueError, match="not the nodes of axis 'x'"):
        texeldb.table({"z": z}, axes={"x": [6, 5], "y": [0, 1]})
    with pytest.raises(ValueError, match="but the axes are"):
        texeldb.table({"z": z}, axes={"x": [5, 6], "north": [0, 1]})
    with pytest.raises(ValueError, match="do not pair"):
        texeldb.table({"a": z["x"], "b": z["y"]})


PACKED = {
    "scale_factor": 0.5,
    "add_offset": 10.0,
    "_FillValue": np.int16(-1),
    "valid_max": np.int16(50),
}


def test_undecoded_and_decoded_data_give_one_table():
    hours = ("time", [0, 24, 48, 72], {"units": "hours since 2024-01-01"})
    raw = xr.Dataset({"v": ("time", np.int16([2, 50, 51, -1]), PACKED)}, {"time": hours})
    days = [dt.date(2024, 1, day) for day in (1, 2, 3, 4)]
    for source in (raw, xr.decode_cf(raw), raw["v"]):
        assert opened(source).lookup(days)["v"].tolist() == [11, 35, None, None]
        assert opened(source, asof="time").lookup(days)["v"].tolist() == [11, 35, None, None]
    assert opened(xr.decode_cf(raw)["v"] + 100).get(days[0]) == {"v": 111}


def test_undecoded_queries_are_decoded(host):
    x = xr.DataArray(np.int16([-19, -1]), dims="p", attrs=PACKED)
    assert host["plane"].lookup(x, 0)["z"].tolist() == [5, None]
    assert host.query("SELECT x FROM input", {"x": x}).to_rows() == [(0.5,), (None,)]
    days = xr.DataArray([30, 31], dims="p", attrs={"units": "days since 2024-01-01"})
    assert host["rates"].lookup("GBP", days)["rate"].tolist() == [1.25, 1.5]
    months = xr.DataArray([0.0, 1], dims="t", attrs={"units": "months since 2024-01-01"})
    table = opened(xr.DataArray([5.0, 6], {"t": months}))
    assert table.lookup(months)["value"].tolist() == [5, 6]
    with pytest.raises(texeldb.DataError, match="2020"):
        table.lookup(months.assign_attrs(units="months since 2020-01-01"))


def test_flags_are_never_blended():
    flags = {"flag_values": [1, 3], "flag_meanings": "land sea"}
    data = xr.Dataset({"cover": ("x", [1, 3], flags), "z": ("x", [0.0, 1])}, {"x": [0, 1]})
    assert opened(data["cover"]).get(0.4) == {"cover": 1}
    assert opened(data).get(0.5) == {"z": 0.5}
    assert any("cover" in note for note in texeldb.table(data).notes)


@pytest.mark.parametrize(
    "index", [[2, 1, 0], [0.5, 1, 2], list("abc"), pd.Index([1, 2, 3], name="k")]
)
def test_an_index_is_never_taken_for_positions(index):
    series = pd.Series([10, 20, 30], index)
    for source in (series, series.to_frame("v"), {"v": series}):
        with pytest.raises(ValueError, match="its index"):
            texeldb.table(source)
    if series.index.dtype != float:
        assert opened(series, key=series.index.name or "index").get(index[2]) == {"value": 30}
    else:
        assert opened(series, axes="index").get(1.5) == {"value": 25}


def test_an_index_beside_a_key():
    frame = pd.DataFrame({"k": [1, 2], "v": [10, 20]})
    assert list(texeldb.table(frame[1:], key="k").columns) == ["k", "v"]
    assert opened(frame.set_axis(["a", "b"]), key="k").get(2) == {"index": "b", "v": 20}
    assert list(texeldb.table(frame.set_index("k", drop=False), key="k").columns) == ["k", "v"]
    assert opened(frame.set_axis(pd.Index([7, 8], name="v")), key="k").get(1) == {"v": 10, "v_2": 7}


def test_a_channels_index_must_be_the_nodes():
    z = pd.DataFrame([[0.0, 1], [2, 3]], [6, 5], [0, 1])
    assert opened({"z": z}, axes={"x": [6, 5], "y": [0, 1]}).get(5, 0) == {"z": 2}
    assert opened({"z": z[1]}, axes={"x": z[0]}).get(2) == {"z": 3}
    for source, axes in (({"z": z}, {"x": [5, 6], "y": [0, 1]}), (z[0], {"x": [5, 6]})):
        with pytest.raises(ValueError, match="not the nodes of axis 'x'"):
            texeldb.table(source, axes=axes)


def test_series_that_do_not_align_are_refused(host):
    a, b = pd.Series([0, 1]), pd.Series([0, 1], [1, 0])
    for call in (
        lambda: texeldb.table({"a": a, "b": b}, key="a"),
        lambda: texeldb.table({"z": b}, axes={"x": a}),
        lambda: host["plane"].lookup({"x": a, "y": b}),
        lambda: host["plane"].lookup(a, b.to_xarray()),
        lambda: host["vectors"].reduce(a, length=1, weights=b),
        lambda: host["vectors"].reduce(a.map(lambda x: [x]), weights=b.map(lambda x: [x])),
        lambda: host.query("SELECT a + b FROM input", {"a": a, "b": b}),
    ):
        with pytest.raises(ValueError, match="different indexes"):
            call()


@pytest.mark.parametrize("index", [None, list("dcba"), [3, 3, 1, 0]])
def test_rows_keep_their_labels_through_a_statement(db, index):
    sales = pd.DataFrame({"product": [99, 30, 99, 10]}, index)
    expected = [(sales.index[1], 8), (sales.index[3], 4.5)]
    for given in (sales, {"product": sales["product"]}):
        result = db.query(JOIN, given)
        assert (result.keys(), list(result.to_pandas()["price"].items())) == (["price"], expected)
    parts = [result.to_pandas() for result in db.stream(JOIN, [sales[:2], sales[2:]])]
    assert list(pd.concat(parts)["price"].items()) == expected


def test_where_else_labels_go(host):
    sales = pd.DataFrame({"product": [30, 10]}, ["x", "y"])
    for result in (
        host.query("SELECT product FROM input", sales),
        host["products"].lookup({"id": sales["product"]}),
        host["products"].reduce(pd.Series([[10], []], sales.index), columns="price"),
    ):
        assert result.to_pandas().index.equals(sales.index)
    totals = host.query("SELECT product, count(*) FROM input GROUP BY product", sales)
    assert totals.to_pandas().index.tolist() == [0, 1]


def test_two_columns_of_one_name_both_survive(host):
    sql, given = (
        "SELECT i.price, p.price FROM input i JOIN products p ON id = k",
        {"k": [10], "price": [1]},
    )
    result, expected = host.query(sql, given), {"price": [1], "price_2": [4.5]}
    assert {name: values.tolist() for name, values in result.to_dict().items()} == expected
    assert result.to_pandas().to_dict("list") == result.to_arrow().to_pydict() == expected
    host.stream(sql, given).to_parquet("out.parquet")
    assert pd.read_parquet("out.parquet").to_dict("list") == expected


@pytest.mark.parametrize("bounds", [{"valid_range": [150.0, 350.0]}, {"valid_min": 150.0}])
def test_a_range_that_arithmetic_outdated_masks_nothing(earth, bounds):
    raw = xr.Dataset({"k": ("x", [273.0, 274, 0], bounds)})
    kelvin = xr.decode_cf(raw)["k"]
    assert opened(kelvin).lookup([0, 2])["k"].tolist() == [273, None]
    with xr.set_options(keep_attrs=True):
        celsius, warmer = kelvin[:2] - 273, kelvin[:2] + 1
    for call in (lambda: texeldb.table(celsius), lambda: earth.lookup(celsius, 0)):
        with pytest.raises(ValueError, match=r"delete attrs\['valid_"):
            call()
    assert opened(warmer).get(0) == {"k": 274}
    assert earth.lookup(celsius.drop_attrs(), 0)["v"].tolist() == [0, 10]


def test_an_index_passes_from_one_result_to_the_next(host):
    frame, products = pd.DataFrame({"x": [10, 30]}, [1, 0]), host["products"]
    ids, found = host.query("SELECT x AS id FROM input", frame), products.lookup(frame["x"])
    for prices in (
        products.lookup(ids).to_pandas()["price"],
        products.lookup(ids.column("id")).to_pandas()["price"],
        host.query("SELECT price FROM input", found).to_pandas()["price"],
        found.column("price").to_pandas(),
    ):
        assert frame.assign(v=prices)["v"].tolist() == [4.5, 8]
    for column in pickle.loads(pickle.dumps(found)).columns:
        assert column.to_pandas().index.tolist() == [1, 0]
    assert products.lookup([10, 30], out=found).column("price").to_pandas().index.tolist() == [0, 1]
    with pytest.raises(ValueError, match="different indexes"):
        host["plane"].lookup(ids.column("id"), pd.Series([0, 1]))
    assert opened(ids).get(0) == {"id": 10}


def test_an_index_and_a_column_never_share_a_name(host):
    frame = pd.DataFrame({"v": [5, 6]}, pd.Index([1, 0], name="k"))
    result = host.query("SELECT * FROM input", frame).to_pandas()
    assert result.sort_values("k").reset_index()["v"].tolist() == [6, 5]
    assert frame.assign(w=result["v"])["w"].tolist() == [5, 6]
    assert host.query("SELECT v FROM input", frame).to_pandas().index.name == "k"


def test_channels_pair_by_dimension_whatever_the_axes_are_called():
    z, axes = xr.DataArray([[0.0, 1], [2, 3]], dims=("y", "x")), {"lat": [0, 1], "lon": [0, 1]}
    assert opened({"a": z, "b": z.T}, axes=axes).get(0, 1) == {"a": 1, "b": 1}
    with pytest.raises(ValueError, match="'x' along another axis"):
        texeldb.table({"a": z, "b": z.T.rename(y="w")}, axes=axes)


def test_the_interpolator_heeds_the_labels_of_its_values():
    def interpolator(*arguments):
        return texeldb.RegularGridInterpolator(*arguments, device="host")

    z = xr.DataArray([[0.0, 1], [2, 3]], {"y": [0, 1], "x": [5, 6]})
    f = interpolator((z.y, z.x), z.T)
    assert f((0, 6)) == 1
    f.values = xr.concat([z.T, -z.T], "part")
    assert f((0, 6)).tolist() == [1, -1]
    assert interpolator((z.y, z.x * 2), z)((0, 12)) == 1
    with pytest.raises(ValueError, match="not the nodes"):
        interpolator(([0, 1, 2],), pd.Series([10, 20, 30], [2, 1, 0]))
    flags = z.assign_attrs(flag_values=[0, 1, 2, 3])
    nearest = interpolator((z.y, z.x), flags, "nearest")
    assert nearest((0.9, 5.1)) == 2
    for call in (lambda: interpolator((z.y, z.x), flags), lambda: nearest((0, 5), "linear")):
        with pytest.raises(ValueError, match="flags"):
            call()


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 8), [2, 1, 0], list("abc")])
def test_a_saved_index_is_never_taken_for_positions(index):
    frame = pd.DataFrame({"v": [10, 20, 30]}, index)
    frame.to_parquet("j.parquet")
    with pytest.raises(ValueError, match="its index"):
        texeldb.table("j.parquet")
    assert opened("j.parquet", key="index").get(index[2]) == {"v": 30}
    frame.reset_index(drop=True).to_parquet("j.parquet")
    assert opened("j.parquet").get(2) == {"v": 30}


def test_input_columns_of_one_name_both_survive(host):
    frame = pd.DataFrame([[1, 2, 3]], columns=["a", "a", "b"])
    assert opened(frame, key="b").get(3) == {"a": 1, "a_2": 2}
    for given in (frame, pa.table([[1], [2], [3]], names=["a", "a", "b"])):
        assert host.query("SELECT b FROM input", given).to_rows() == [(3,)]
        everything = next(host.stream("SELECT * FROM input", given))
        assert everything.to_arrow().to_pylist() == [{"a": 1, "a_2": 2, "b": 3}]
        for sql in ("SELECT a FROM input", "SELECT * FROM input WHERE A > 0"):
            with pytest.raises(ValueError, match="'a' is given twice"):
                host.query(sql, given)
    with pytest.raises(ValueError, match="'a' is given twice"):
        list(host.stream("SELECT a FROM input", [{"a": [1]}, frame]))
