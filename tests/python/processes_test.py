"""The GIL, Ctrl-C, fork, pickling and Dask."""

import logging
import pickle
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import texeldb
from texeldb._session import _Arrivals


@pytest.fixture(scope="module")
def slow():
    """A table and queries that keep the host busy for many seconds, in little memory."""
    values = np.zeros((4,) * 6)
    grid = texeldb.table(values, axes={name: range(4) for name in "abcdef"}, method="cubic")
    return texeldb.open(grid, device="host").table(), [np.full(1 << 22, 1.5, np.float32)] * 6


def test_ctrl_c_stops_a_batch(slow, press_ctrl_c):
    table, queries = slow
    with pytest.raises(KeyboardInterrupt):
        table.lookup(*queries, progress=press_ctrl_c)
    assert table.get(*[1] * 6) == {"value": 0}


def test_progress_ends_at_the_total(db):
    reports = []
    db["vectors"].lookup(np.zeros(99, int), progress=lambda *report: reports.append(report))
    assert reports[-1] == (99, 99)


@pytest.mark.parametrize("count", [20_000, 70_000])
def test_other_threads_run_during_a_batch(slow, count):
    table, queries = slow
    # At this interval, a thread gets its turn only if the one that runs lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    order, go = [], threading.Event()
    other = threading.Thread(target=lambda: (go.wait(), order.append("other")))
    other.start()
    go.set()
    table.lookup(*(x[:count] for x in queries))
    order.append("batch")
    other.join()
    sys.setswitchinterval(interval)
    assert order == ["other", "batch"]


def test_a_program_may_end_while_daemon_threads_look_up(shop, run_script):
    shop.save("shop.texel")
    printed = run_script("""
        import threading, numpy as np, texeldb

        table = texeldb.open("shop.texel", storage="buffer")["vectors"]
        started = threading.Barrier(3)

        def forever(rows):
            table.lookup(rows)
            started.wait()
            while True:
                table.lookup(rows)

        for count in (9, 1_000_000):
            threading.Thread(target=forever, args=[np.zeros(count, int)], daemon=True).start()
        started.wait()
        print("done")
    """)
    assert printed == "done\n"


@pytest.fixture
def fresh_process(monkeypatch, caplog):
    """Stands for a worker to which nothing has been sent yet. It gives a count of the opens."""
    monkeypatch.setattr("texeldb._session.arrivals", _Arrivals())
    monkeypatch.setenv("TEXELDB_DEVICE", "host")
    caplog.set_level(logging.INFO, "texeldb")
    return lambda: sum(message.startswith("texeldb: ") for message in caplog.messages)


def test_a_database_pickles_as_a_path_or_as_bytes(shop, fresh_process, monkeypatch):
    shop.save("shop.texel")
    by_path = pickle.dumps(texeldb.open("shop.texel", device="host"))
    as_bytes = pickle.dumps(texeldb.open("shop.texel", device="host", pickle_as="bytes"))
    assert len(by_path) < 500
    assert shop.to_bytes() in as_bytes
    assert shop.to_bytes() in pickle.dumps(texeldb.open(shop, device="host"))
    with pytest.raises(ValueError, match="read from a file"):
        texeldb.open(shop, pickle_as="path")

    path = Path("shop.texel").absolute()
    monkeypatch.chdir("/")
    before = fresh_process()
    copies = [pickle.loads(by_path)]
    assert pickle.dumps(copies[0]) == by_path
    assert fresh_process() == before
    assert copies[0]["bands"].get(1)["n"] == 1
    path.unlink()
    for data in (by_path, as_bytes, as_bytes):
        assert pickle.loads(data)["bands"].get(1)["n"] == 1
    assert fresh_process() == before + 2


def test_a_pickled_database_keeps_its_options(shop, device, fresh_process, monkeypatch):
    monkeypatch.setenv("TEXELDB_DEVICE", "auto")
    on_host = texeldb.open(shop, device="host", launch_budget=0.5)
    in_image = texeldb.open(shop, storage="image", image_width=64)
    for original in (on_host, in_image, on_host):
        arrived = pickle.loads(pickle.dumps(original))
        assert (arrived.device, arrived.storage) == (original.device, original.storage)
        assert arrived._session.settings == original._session.settings
    by_index = pickle.dumps(texeldb.open(shop, device=texeldb.devices().index(device.device)))
    monkeypatch.setenv("TEXELDB_DEVICE", "host")
    assert pickle.loads(by_index).device.kind == "host"


def test_the_thread_limit(host, monkeypatch):
    monkeypatch.delenv("TEXELDB_THREADS", raising=False)
    texeldb.set_thread_limit(1)
    try:
        assert texeldb.thread_limit() == 1
        assert host["vectors"].lookup(np.ones(100_000, int))["v"].sum() == 500_000
    finally:
        texeldb.set_thread_limit(None)
    assert texeldb.thread_limit() is None
    with pytest.raises(ValueError, match="1 or more"):
        texeldb.set_thread_limit(-1)


def test_a_file_that_changed_since_pickling_is_refused(shop, fresh_process):
    shop.save("shop.texel")
    table = pickle.dumps(texeldb.open("shop.texel", device="host")["bands"])
    texeldb.pack(shop["bands"]).save("shop.texel")
    with pytest.raises(texeldb.DataError, match=r"shop\.texel is not the pack that was pickled"):
        pickle.loads(table).lookup([1])


def test_a_worker_keeps_only_its_latest_packs(fresh_process):
    sent = [pickle.dumps(texeldb.open(texeldb.table({"x": [i]}), device="host")) for i in range(9)]
    before = fresh_process()
    for i in (*range(9), 8, 1, 0):
        assert pickle.loads(sent[i]).table().get(0) == {"x": i}
    assert fresh_process() == before + 10


def test_fork(shop, run_script):
    shop.save("shop.texel")
    printed = run_script("""
        import gc, multiprocessing, os, sys, texeldb

        def ask(db):
            try:
                return db["vectors"].get(1)["v"], db.device.kind == "host"
            except texeldb.DeviceError as error:
                return "forked" in str(error)

        def in_pool(method, db):
            with multiprocessing.get_context(method).Pool(1) as pool:
                return pool.apply_async(ask, [db]).get(300)

        if __name__ == "__main__":
            on_host = texeldb.open("shop.texel", device="host")
            print(in_pool("fork", on_host))
            on_device = texeldb.open("shop.texel", storage="buffer")
            ask(on_device)
            print(in_pool("fork", on_device), in_pool("spawn", on_device), flush=True)
            if os.fork() == 0:
                print(ask(on_host), ask(on_device))
                del on_device
                gc.collect()
                sys.exit()
            print(os.wait()[1], ask(on_device))
    """)
    assert printed.splitlines() == [
        "([2.0, 3.0], True)",
        "True ([2.0, 3.0], False)",
        "([2.0, 3.0], True) True",
        "0 ([2.0, 3.0], False)",
    ]


def test_dask_workers_each_open_once_on_their_own_device(shop, run_script):
    shop.save("shop.texel")
    printed = run_script("""
        import os
        import dask, dask.array, numpy as np, texeldb
        from distributed import Client, Nanny, Scheduler, SpecCluster

        def first_elements(rows, table):
            return table.lookup(rows)["v"][:, 0].filled()

        def whereabouts(db):
            return os.getpid(), db.device.kind == "host", db._session.token

        if __name__ == "__main__":
            local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
            options = {"nthreads": 2, **local}
            workers = {
                device: {"cls": Nanny, "options": {"env": {"TEXELDB_DEVICE": device}, **options}}
                for device in ("host", "auto")
            }
            scheduler = {"cls": Scheduler, "options": local}
            with SpecCluster(workers, scheduler) as cluster, Client(cluster) as client:
                for form in ("path", "bytes"):
                    db = texeldb.open("shop.texel", pickle_as=form)
                    rows = np.arange(8000) % 5
                    parts = dask.array.from_array(rows, chunks=500)
                    answers = parts.map_blocks(first_elements, db["vectors"], meta=np.float32([]))
                    expected = np.where(rows < 4, 2 * rows, np.nan)
                    np.testing.assert_array_equal(answers.compute(), expected)
                    names = [*workers] * 6
                    tasks = [client.submit(whereabouts, db, workers=n, pure=False) for n in names]
                    seen = set(client.gather(tasks))
                    print(sorted(on_host for pid, on_host, _ in seen if pid != os.getpid()))
    """)
    assert printed.splitlines() == ["[False, True]"] * 2


def test_the_host_is_kept_when_the_environment_chose_it(shop, monkeypatch):
    monkeypatch.setenv("TEXELDB_DEVICE", "host")
    sent = pickle.dumps(texeldb.open(shop))
    monkeypatch.delenv("TEXELDB_DEVICE")
    assert pickle.loads(sent).device.kind == "host"
