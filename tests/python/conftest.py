import os
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest

import texeldb

# Unless a device is named, small batches go to the host, and most tests' batches are small.
os.environ.setdefault("TEXELDB_DEVICE", "opencl")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shop():
    """One table of each kind."""
    products = {
        "id": [10, 20, 30],
        "category": ["tea", "cups", None],
        "price": [4.5, None, 8.0],
        "currency": ["GBP", "NOK", "GBP"],
    }
    rates = {
        "currency": ["GBP", "GBP", "NOK"],
        "day": np.array(["2024-01-01", "2024-02-01", "2024-01-01"], "datetime64[D]"),
        "rate": [1.25, 1.5, 0.125],
    }
    return texeldb.pack(
        texeldb.table(products, name="products", key="id"),
        texeldb.table(rates, name="rates", key="currency", asof="day"),
        texeldb.table({"code": ["SFO", "Ålesund", ""], "n": [1, 2, 3]}, name="ports", key="code"),
        texeldb.table(
            {"lo": [0, 10], "hi": [4, 19], "n": [1, 2]}, name="bands", range=("lo", "hi")
        ),
        texeldb.table({"v": np.arange(8, dtype=np.float32).reshape(4, 2)}, name="vectors"),
        texeldb.table(
            {"z": np.array([[0, 1, 2], [10, 11, 12]], np.float32)},
            name="plane",
            axes={"x": [0, 1], "y": [0, 1, 2]},
            inverse={"x": "z"},
        ),
    )


@pytest.fixture(scope="session")
def host(shop):
    return texeldb.open(shop, device="host")


@pytest.fixture(scope="session")
def device(shop):
    database = texeldb.open(shop, storage="buffer")
    assert database.device.kind != "host", "the tests need an OpenCL device, such as PoCL's"
    return database


@pytest.fixture(params=["host", "device"])
def db(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def samples():
    folder = Path(os.environ.get("TEXELDB_SAMPLE_DATA", "absent"))
    if not (folder / "answers").is_dir():
        pytest.skip("TEXELDB_SAMPLE_DATA names no folder of sample files")
    return folder


@pytest.fixture
def press_ctrl_c():
    """A `progress` function that has Ctrl-C pressed once, soon after the work is under way."""
    finger = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)

    def progress(done, total):
        assert done < total, "the work went on to its end"
        if finger.ident is None:
            finger.start()

    yield progress
    finger.cancel()
    signal.signal(signal.SIGINT, previous)


@pytest.fixture
def run_script():
    """Runs Python source in a process of its own, and gives what it printed."""

    def run(source, *arguments):
        Path("script.py").write_text(textwrap.dedent(source))
        command = [sys.executable, "script.py", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
