"""The example and the benchmark, each run as a user would."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import texeldb

ROOT = Path(__file__).resolve().parents[2]


def test_the_colour_table_learns_a_look(tmp_path):
    before = np.random.default_rng(1).integers(256, size=(200, 300, 3), dtype=np.uint8)
    after = (255 * (before[..., ::-1] / 255) ** 1.5).round().astype(np.uint8)
    files = [tmp_path / name for name in ("before.png", "after.png", "look.texel", "graded.png")]
    Image.fromarray(before).save(files[0])
    Image.fromarray(after).save(files[1])
    subprocess.run([sys.executable, ROOT / "examples/fit_colour_table.py", *files], check=True)
    assert np.abs(np.asarray(Image.open(files[3])).astype(int) - after).mean() < 1
    assert texeldb.open(files[2], device="host").table().table.kind == "grid"


def test_the_benchmark_agrees_with_grid_sample():
    command = [sys.executable, ROOT / "bench/learning.py", "--device", "cpu", "--points", "20000"]
    records = json.loads(subprocess.check_output(command))
    assert [each["checked"] for each in records] == [True] * 12
