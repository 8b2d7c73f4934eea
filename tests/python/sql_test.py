import datetime as dt
import os
import pickle
import stat
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import texeldb

SALES = {
    "product": [10, 20, 99, 30, None],
    "day": [dt.date(2024, 2, 1), dt.date(2024, 1, 5), None, dt.date(2024, 1, 2), None],
    "clerk": ["Ada", None, "Bo", "Ada", "Ĉi"],
}
ENRICH = """SELECT clerk, category, price * rate AS cost FROM input i
            LEFT JOIN products p ON id = product
            ASOF LEFT JOIN rates r ON r.currency = p.currency AND r.day <= i.day"""
ENRICHED = [
    ("Ada", "tea", 6.75),
    (None, "cups", None),
    ("Bo", None, None),
    ("Ada", None, 10),
    ("Ĉi", None, None),
]
BY_CLERK = "SELECT clerk, count(*), sum(product) FROM input GROUP BY clerk"
CLERKS = [("Ada", 2, 40), ("Bo", 1, 99), ("Ĉi", 1, None), (None, 1, 20)]


def rows_of(results):
    return [row for result in results for row in result.to_rows()]


def test_a_statement_on_the_host_and_the_device(db):
    result = db.query(ENRICH, SALES, count_misses=True)
    assert result.to_rows() == ENRICHED
    assert result.joins == [("p", 5, 2), ("r", 5, 2)]
    assert result["cost"].mask.tolist() == [0, 1, 1, 0, 1]


def test_every_form_of_input(host):
    table = pa.table(SALES)
    pq.write_table(table, "sales.parquet")
    frame = table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    frame.to_csv("sales.csv", index=False)
    copied = host.query("SELECT * FROM input", SALES)
    for given in (
        table,
        table.to_reader(2),
        frame,
        frame.astype({"clerk": "category", "day": "datetime64[ns]"}),
        table.to_pandas(types_mapper=pd.ArrowDtype),
        copied,
        copied.to_dict(),
        "sales.parquet",
        Path("sales.csv"),
    ):
        assert host.query(ENRICH, given).to_rows() == ENRICHED


def test_columns_that_are_not_read_may_hold_anything(host):
    odd = {"n": [1, 2], "z": np.zeros(2, complex), "o": [{}, 1], "v": np.eye(2)}
    assert host.query("SELECT n FROM input", odd).to_rows() == [(1,), (2,)]
    assert host.query("SELECT count(*) FROM input", {"o": odd["o"]}).to_rows() == [(2,)]
    with pytest.raises(TypeError, match="input column 'z': it holds complex128"):
        host.query("SELECT z + 1 FROM input", odd)


def test_columns_without_values_take_their_type_from_their_use(host):
    assert len(host.query(ENRICH, {name: [] for name in SALES})) == 0
    assert host.query(ENRICH, {name: [None] for name in SALES}).to_rows() == [(None,) * 3]


def test_changing_a_result_changes_no_table_and_no_other_column(db):
    result = db.query("SELECT n, n AS again FROM bands")
    result["n"][:] = 0
    assert result["again"].tolist() == db.query("SELECT n, n AS again FROM bands")["n"].tolist()
    assert result["again"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("sql_type", "value", "expected"),
    [
        ("BOOLEAN", True, True),
        ("BIGINT", np.int8(-3), -3),
        ("BIGINT", 2**62 + 1, 2**62 + 1),
        ("UBIGINT", 2**64 - 1, 2**64 - 1),
        ("DOUBLE", np.float32(0.5), 0.5),
        ("DOUBLE", None, None),
        ("VARCHAR", "it's", "it's"),
        ("DATE", np.datetime64("2024-02-29"), dt.date(2024, 2, 29)),
        ("TIMESTAMP", pd.Timestamp("2024-01-01 01:00+01:00"), dt.datetime(2024, 1, 1)),
    ],
)
def test_parameters(host, sql_type, value, expected):
    result = host.query(f"SELECT CAST(? AS {sql_type}) FROM range(1)", params=[value])
    assert result.to_rows() == [(expected,)]


def test_a_prepared_statement(host):
    sql = "SELECT x + 1 FROM input"
    for schema in ({"x": np.int16}, {"x": "int16"}, pa.schema({"x": pa.int16()}), {"x": [1]}):
        statement = host.prepare(sql, schema)
        assert statement.run({"x": [1]}).to_rows() == [(2,)]
        assert statement.run({"x": [0.5]}).to_rows() == [(1.5,)]
        assert statement.stream([]).to_arrow_reader().read_all().schema.types == [pa.int64()]
    assert "products" in host.prepare(ENRICH).explain(SALES)
    assert pickle.loads(pickle.dumps(statement)).run({"x": [4]}).to_rows() == [(5,)]
    with pytest.raises(texeldb.DataError, match="x"):
        host.prepare(sql, {"y": int})


def test_resident_input_gives_a_resident_result(device):
    sql = "SELECT category, price FROM input JOIN products ON id = product"
    result = device.query(sql, {"product": device.upload([30, 99, 10])})
    assert result["price"].values.get().tolist() == [8, 4.5]
    assert device.query(sql, {"product": device.upload([20, 20, 0])}, out=result) is result
    assert result.download().to_rows() == [("cups", None)] * 2
    batches = [{"product": device.upload([10, 1])}, {"product": device.upload([30])}]
    assert rows_of(device.stream(sql, batches)) == [("tea", 4.5), (None, 8)]


@pytest.mark.parametrize(("sql", "expected"), [(ENRICH, ENRICHED), (BY_CLERK, CLERKS)])
def test_every_source_of_batches(host, sql, expected):
    table = pa.table({**SALES, "unread": [{"a": 1}] * 5})
    pq.write_table(table, "sales.parquet")
    for source in (
        "sales.parquet",
        pq.ParquetFile("sales.parquet"),
        ds.dataset("sales.parquet"),
        ds.dataset("sales.parquet").scanner(),
        table,
        table.to_reader(2),
        table.to_batches(2),
        ds.dataset(table),
        SALES,
        ({name: values[i : i + 1] for name, values in SALES.items()} for i in range(5)),
        host.stream("SELECT product, day, clerk FROM input", table, batch_rows=2),
    ):
        assert rows_of(host.stream(sql, source, batch_rows=2)) == expected


def test_a_stream_from_a_range(host):
    assert sum(result["i"].sum() for result in host.stream("SELECT i FROM range(5)")) == 10
    assert rows_of(host.stream("SELECT sum(i) FROM range(?)", params=[5])) == [(10,)]


def test_a_stream_reads_only_as_far_as_it_is_read(host):
    batches = iter([{"x": [i]} for i in range(9)])
    reader = host.stream("SELECT x FROM input", batches).to_arrow_reader()
    assert [reader.read_next_batch()["x"][0].as_py() for _ in range(2)] == [0, 1]
    assert next(batches) == {"x": [2]}


@pytest.mark.parametrize("source", [Path, ds.dataset])
def test_a_stream_holds_little_of_its_file(host, source):
    column = np.random.default_rng(1).integers(0, 2**63, 4_000_000)
    pq.write_table(pa.table({"x": column}), "big.parquet", row_group_size=20_000)
    before = pa.total_allocated_bytes()
    stream = host.stream("SELECT x FROM input", source("big.parquet"), batch_rows=20_000)
    assert max(pa.total_allocated_bytes() for _ in stream) - before < column.nbytes / 2


def test_a_dataset_keeps_its_partitions_and_its_filter(host):
    pq.write_to_dataset(pa.table({"year": [1, 1, 2], "x": [3, 4, 5]}), "sales", ["year"])
    dataset = ds.dataset("sales", partitioning="hive")
    sql = "SELECT year, sum(x) FROM input GROUP BY year"
    assert rows_of(host.stream(sql, dataset)) == [(1, 7), (2, 5)]
    assert rows_of(host.stream(sql, dataset.filter(ds.field("x") > 3))) == [(1, 4), (2, 5)]


def test_parquet_out(db):
    stream = db.stream(ENRICH, pa.table(SALES), batch_rows=2, count_misses=True)
    assert stream.to_parquet("out.parquet", compression="zstd") == 5
    assert stream.joins == [("p", 5, 2), ("r", 5, 2)]
    assert pq.read_table("out.parquet").equals(
        db.query(ENRICH, SALES, count_misses=True).to_arrow()
    )


def test_an_empty_file_gives_an_empty_file_of_the_right_types(host):
    pq.write_table(pa.table(SALES)[:0], "in.parquet")
    assert host.stream(ENRICH, "in.parquet").to_parquet("out.parquet") == 0
    assert pq.read_schema("out.parquet").types == [pa.string(), pa.string(), pa.float64()]


def test_a_stream_that_fails_leaves_the_old_file(host):
    Path("out.parquet").write_text("old")
    stream = host.stream("SELECT x FROM input", [{"x": [1]}, {"x": [1.5]}, {"x": [2]}])
    with pytest.raises(
        TypeError, match=r"batch 1: input column 'x': it holds float64, but .*int64"
    ):
        stream.to_parquet("out.parquet")
    with pytest.raises(texeldb.UsageError, match="failed"):
        stream.to_parquet("out.parquet")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.parquet", "old")]


def test_a_replaced_file_keeps_its_access_and_its_draft_is_private(host):
    def batches():
        yield {"x": [1]}
        drafts.extend(path.stat().st_mode for path in Path().glob(".*"))
        yield {"x": [2]}

    drafts, old = [], Path("out.parquet")
    old.touch()
    old.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(old, 12, 34)
    before = old.stat()
    Path("link.parquet").symlink_to(old)
    host.stream("SELECT x FROM input", batches()).to_parquet("link.parquet")
    after = old.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert len(pq.read_table(old)) == 2
    assert [mode & 0o077 for mode in drafts] == [0]

    Path("plain").touch()
    host.stream("SELECT i FROM range(1)").to_parquet("new.parquet")
    assert Path("new.parquet").stat().st_mode == Path("plain").stat().st_mode


def test_a_pipe_is_written_to_and_not_replaced(host):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(
        target=lambda: received.append(Path("pipe").read_bytes()), daemon=True
    )
    reader.start()
    host.stream("SELECT i FROM range(3)").to_parquet("pipe")
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)
    reader.join()
    assert pq.read_table(pa.py_buffer(received[0]))["i"].to_pylist() == [0, 1, 2]


def test_a_text_file_is_read_as_the_command_line_reads_it():
    zones = texeldb.table({"code": ["501", "7"], "n": [1, 2]}, name="zones", key="code")
    nets = texeldb.table({"lo": [10 << 24], "hi": [11 << 24]}, name="nets", range=["lo", "hi"])
    db = texeldb.open(texeldb.pack(zones, nets), device="host")
    Path("in.csv").write_text("zip,ip,who\n" + "501,10.0.0.1,Ada\n7,9.0.0.1,Bo\n" * 140_000)
    sql = """SELECT who, sum(n) FROM input
             JOIN zones ON code = zip JOIN nets ON ip BETWEEN lo AND hi GROUP BY who"""
    assert db.query(sql, "in.csv").to_rows() == [("Ada", 140_000)]
    Path("in.csv").write_text("zip,ip,who\n")
    assert db.query(sql, "in.csv").to_rows() == []


def test_a_stream_is_written_only_whole(host):
    stream = host.stream("SELECT i FROM range(3)")
    assert stream.to_parquet("out.parquet") == 3
    with pytest.raises(texeldb.UsageError, match="already"):
        stream.to_parquet("out.parquet")
    assert len(pq.read_table("out.parquet")) == 3


def test_ctrl_c_stops_a_statement(db, press_ctrl_c):
    sql = "SELECT sum(i % 7) FROM range(?)"
    with pytest.raises(KeyboardInterrupt):
        db.query(sql, params=[10**15], progress=press_ctrl_c)
    assert db.query(sql, params=[8]).to_rows() == [(21,)]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda db: db.query("SELECT count(DISTINCT n) FROM bands"), texeldb.UsageError, r"\^"),
        (lambda db: db.query("SELECT m FROM bands"), texeldb.DataError, r"\^"),
        (lambda db: db.query(None), TypeError, "must be a str"),
        (lambda db: db.query("SELECT x FROM input"), texeldb.Error, "none was given"),
        (lambda db: db.query("SELECT n FROM bands", SALES), TypeError, "not FROM input"),
        (lambda db: db.query("SELECT ? FROM bands", [1]), TypeError, "named columns"),
        (lambda db: db.query("SELECT n + ? FROM bands"), texeldb.Error, "parameter"),
        (lambda db: db.query("SELECT n + ? FROM bands", params=1), TypeError, "a list or a tuple"),
        (lambda db: db.query("SELECT n + ? FROM bands", params=[[1]]), TypeError, "parameter 1"),
        (lambda db: db.query(ENRICH, {**SALES, "x": [1]}), ValueError, "'x' has 1 rows"),
        (lambda db: db.query(ENRICH, {**SALES, "x": 1}), TypeError, "'x' is a int"),
        (lambda db: db.query(ENRICH, {}), ValueError, "no columns"),
        (lambda db: db.stream(ENRICH, []), ValueError, "no batch"),
        (lambda db: db.stream(ENRICH, 5), TypeError, "no source"),
        (lambda db: db.stream(ENRICH, "sales.csv"), ValueError, "not a Parquet file"),
        (lambda db: db.stream(ENRICH, "absent.parquet"), texeldb.FileError, "absent"),
        (lambda db: list(db.stream(ENRICH, [SALES, {"x": [1]}])), ValueError, "batch 1.*'product'"),
        (
            lambda db: db.stream(ENRICH, SALES).to_parquet("no/folder"),
            texeldb.FileError,
            "no/folder",
        ),
    ],
)
def test_a_wrong_call_says_what_is_wrong(host, call, error, message):
    with pytest.raises(error, match=message):
        call(host)
