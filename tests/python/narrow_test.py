"""Values that are kept as halves, or as integers with a scale."""

import re

import numpy as np
import pytest
import xarray as xr

import texeldb

WIDTHS = {"f16": 2, "i16": 2, "u8": 1}


def cube(channels, side=9, seed=0):
    rng = np.random.default_rng(seed)
    values = {f"c{i}": rng.uniform(-3, 5, (side,) * 3) * 10**i for i in range(channels)}
    values["c0"][1, 2, 3] = np.nan
    return values, {axis: np.arange(side) for axis in "xyz"}


def assert_devices_answer_as_the_host(table, queries):
    """But for the last bits, since OpenCL lets a float32 division be slightly off."""

    def answers(**options):
        return np.array(texeldb.open(table, **options).table().lookup(*queries).to_rows(), float)

    expected = answers(device="host")
    allowed = 3e-6 * np.nanmax(np.abs(expected))
    for portable in (False, True):
        found = answers(device="opencl", portable=portable)
        np.testing.assert_allclose(found, expected, rtol=0, atol=allowed)


def stated_errors(table):
    return [
        float(found) for note in table.notes for found in re.findall(r"worst error (\S+)", note)
    ]


@pytest.mark.parametrize("precision", WIDTHS)
@pytest.mark.parametrize("channels", [1, 3])
def test_a_narrow_grid_answers_as_its_rounded_values_do(precision, channels):
    values, axes = cube(channels)
    table = texeldb.table(values, axes=axes, precision=precision)
    texeldb.pack(table).save("t.texel")
    nodes = [each.ravel() for each in np.meshgrid(*axes.values(), indexing="ij")]
    on_host = texeldb.open("t.texel", device="host").table()
    kept = on_host.lookup(*nodes)
    for (name, given), stated in zip(values.items(), stated_errors(table), strict=True):
        assert kept[name].mask.sum() == np.isnan(given).sum()
        assert np.abs(kept[name] - given.ravel()).max() == pytest.approx(stated, rel=0.01)
        steps = 1000 if precision == "f16" else 2 ** (8 * WIDTHS[precision])
        assert stated < 0.52 * (np.nanmax(given) - np.nanmin(given)) / steps
    points = np.random.default_rng(1).uniform(0, 8, (3, 500)).astype(np.float32)
    on_device = texeldb.open("t.texel", device="opencl", storage="buffer").table()
    assert on_device.lookup(*points).to_rows() == on_host.lookup(*points).to_rows()


@pytest.mark.parametrize("precision", WIDTHS)
@pytest.mark.parametrize("channels", [1, 3])
def test_a_narrow_family_answers_on_a_device_as_on_the_host(precision, channels):
    rng = np.random.default_rng(4)
    columns = {
        "k": np.repeat([5, 90, 7], 11),
        "x": np.cumsum(rng.uniform(0.1, 1, (3, 11)), 1).ravel(),
    }
    columns |= {f"c{i}": rng.normal(size=33) for i in range(channels)}
    table = texeldb.table(columns, key="k", axes="x", precision=precision)
    queries = rng.choice([5, 7, 8, 90], 300), rng.uniform(0, 5, 300)
    assert_devices_answer_as_the_host(table, queries)


@pytest.mark.parametrize("precision", WIDTHS)
def test_a_narrow_grid_takes_less_room(precision, tmp_path):
    values, axes = cube(4, side=32)
    sizes = {}
    for each in ("f32", precision):
        pack = texeldb.pack(texeldb.table(values, axes=axes, precision=each))
        pack.save(f"{each}.texel")
        sizes[each] = (tmp_path / f"{each}.texel").stat().st_size
    assert sizes[precision] / sizes["f32"] == pytest.approx(WIDTHS[precision] / 4, abs=0.04)


@pytest.mark.parametrize("device", ["host", "opencl"])
@pytest.mark.parametrize("precision", WIDTHS)
def test_rows_are_narrowed_but_not_what_finds_them(device, precision):
    given = np.ma.masked_equal([0.1, 7, 2.5, np.nan, -40], 7)
    times = [0.1, 0.2, 0.3, 0.4, 0.5]
    columns = {"t": times, "v": given, "n": [1, 2, 3, 4, 70000], "fine": times}
    table = texeldb.table(
        columns, name="s", asof="t", precision=precision, type={"fine": "float64"}
    )
    db = texeldb.open(table, device=device)
    found = db.table().lookup(times)
    assert [found[name].tolist() for name in ("t", "n", "fine")] == [times, columns["n"], times]
    assert found["v"].mask.tolist() == given.mask.tolist()
    (stated,) = stated_errors(table)
    np.testing.assert_allclose(found["v"].filled(0), given.filled(0), atol=1.01 * stated)
    total = db.query("SELECT sum(v) AS s FROM input ASOF JOIN s ON s.t <= x", {"x": [0.1, 0.35]})
    assert total["s"][0] == pytest.approx(2.6, abs=2.02 * stated)


@pytest.mark.parametrize("precision", ["i16", "u8"])
def test_scaled_vectors_answer_as_their_rounded_values_do(precision):
    rng = np.random.default_rng(3)
    given = {f"v{length}": rng.normal(size=(50, length)) * length for length in (2, 3, 5, 8, 19)}
    given["v5"][4, 1] = np.nan
    given["v8"] = np.ma.masked_array(given["v8"], np.arange(400).reshape(50, 8) // 8 == 7)
    table = texeldb.table({"flag": np.arange(50) % 2 == 0, **given}, name="t", precision=precision)
    texeldb.pack(table).save("t.texel")
    on_host, on_device = (texeldb.open("t.texel", device=each) for each in ("host", "opencl"))
    rows = np.arange(51)
    kept, found = on_host["t"].lookup(rows), on_device["t"].lookup(rows)
    bags = rng.integers(0, 51, (20, 6))
    sums, found_sums = (db["t"].reduce(bags, columns=list(given)) for db in (on_host, on_device))
    for (name, values), stated in zip(given.items(), stated_errors(table), strict=True):
        errors = np.ma.filled(np.abs(kept[name][:50] - values), 0)
        assert np.nanmax(errors) == pytest.approx(stated, rel=0.01)
        np.testing.assert_array_equal(found[name].mask, kept[name].mask)
        np.testing.assert_array_equal(found[name].data, kept[name].data)
        np.testing.assert_array_equal(found_sums[name], sums[name])
    elements = on_device.query(
        "SELECT v3[3] AS a, v19[18] AS b FROM input JOIN t ON t.rowid = i", {"i": [9]}
    )
    assert elements.to_rows() == [(kept["v3"][9, 2], kept["v19"][9, 17])]


def test_small_whole_numbers_lose_nothing():
    table = texeldb.table({"v": np.arange(-7.0, 249)}, precision="u8")
    assert stated_errors(table) == [0]


@pytest.mark.parametrize("method", ["linear", "pchip", "cubic", "quintic"])
@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_scaled_integers_stay_as_they_were_stored(real, method):
    stored = np.random.default_rng(2).integers(-32767, 32768, (40, 50)).astype(np.int16)
    has_hole = method in ("linear", "pchip")  # A spline has none.
    stored[3, 4] = -32768 if has_hole else 0
    attributes = {
        "scale_factor": real(0.01),
        "add_offset": real(273.15),
        "_FillValue": np.int16(-32768),
    }
    field = xr.DataArray(
        stored, {"y": np.arange(40), "x": np.arange(50)}, name="t", attrs=attributes
    )
    table = texeldb.table(field, method=method)
    assert any("i16 with a scale" in note for note in table.notes)
    y, x = (each.ravel() for each in np.indices(stored.shape))
    expected = (stored.ravel() * float(real(0.01)) + float(real(273.15))).astype(real)
    expected[stored.ravel() == -32768] = np.nan
    found = texeldb.open(table, device="opencl").table().lookup(y, x)["t"]
    np.testing.assert_array_equal(found.filled(np.nan), expected)
    assert_devices_answer_as_the_host(table, (y + 0.3, x + 0.6))


@pytest.mark.parametrize("precision", WIDTHS)
def test_an_update_rounds_nothing_unasked(precision):
    def curve(values, **options):
        return texeldb.table({"v": np.float32(values)}, axes={"x": [0, 1, 2]}, **options)

    db = texeldb.open(curve([0, 1, 2], precision=precision), device="opencl")
    db.update(curve([2, 0, 1]))
    assert db.table().get(0) == {"v": 2}
    with pytest.raises(texeldb.DataError, match=f"kept as {precision}, which would round"):
        db.update(curve([0.1, 1, 2]))
    db.update(curve([0.1, 1000, 2], precision=precision))
    assert db.table().get(1)["v"] == pytest.approx(1000, abs=2)


@pytest.mark.parametrize(
    ("values", "precision", "message"),
    [
        ([1e6], "f16", "does not fit in float16"),
        ([0, np.inf], "i16", "no scale of i16 can span"),
        ([[1.0, np.inf]], "u8", "no scale of u8 can span"),
    ],
)
def test_what_a_width_cannot_hold_is_refused(values, precision, message):
    with pytest.raises(texeldb.Error, match=message):
        texeldb.table({"v": np.array(values)}, precision=precision)


def test_a_table_with_nothing_to_narrow_says_so():
    table = texeldb.table({"k": [0.5, 1.5], "n": [3, 4]}, asof="k", precision="u8")
    assert any("no column is kept as u8" in note for note in table.notes)


def test_a_grid_that_was_scaled_in_float64_takes_a_table_with_a_scale_of_its_own():
    stored = xr.DataArray(np.int16([1, 2, 3]), {"x": [0, 1, 2]}, name="v")
    db = texeldb.open(
        texeldb.table(stored.assign_attrs(scale_factor=0.01), name="t"), device="host"
    )
    values = [273.123, 250.7, 301.9]
    db.update(texeldb.table({"v": values}, name="t", axes={"x": [0, 1, 2]}, precision="i16"))
    np.testing.assert_allclose(db["t"].lookup([0, 1, 2])["v"], values, atol=5e-4)


@pytest.mark.parametrize(("precision", "least"), [("i16", 1), ("u8", 1), ("f16", 1e-6)])
def test_logarithms_keep_their_small_values(precision, least):
    with pytest.raises(texeldb.Error, match="'v' is interpolated in its logarithm"):
        texeldb.table({"v": [least, 1000.0]}, axes={"x": [0, 1]}, log="v", precision=precision)
