"""Runs shapes.py and ssb.py at a tiny scale. Each checks the answers that it times."""

import json
import subprocess
import sys

import pytest
import shapes
import ssb
from peer_shapes import SHAPES
from scripts_test import record


def run(script, *arguments):
    line = [sys.executable, "-B", script.__file__, *arguments]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_host_gives_the_expected_answers_on_every_shape(tmp_path):
    path = tmp_path / "shapes.json"
    contenders = "texeldb-host,scipy,duckdb"
    run(shapes, "--device", "cpu", "--scale", "1e-5", "--only", contenders, "--json", path)
    checked = [each for each in json.loads(path.read_text()) if each["checked"]]
    ours = {each["workload"] for each in checked if each["contender"] == "texeldb-host"}
    assert ours == set(SHAPES)


@pytest.mark.parametrize(("billions", "cell"), [(20, "20, 2x"), (5, "5, **0.5x**")])
def test_the_map_holds_us_to_the_best_checked_peer_and_marks_losses(billions, cell):
    peers = [record("cupy", 10), record("jax.jit", 4), record("numba", 99, checked=False)]
    text = shapes.map_of([*peers, record("texeldb-host", billions)], 1e9)
    assert text.endswith(f"| gather | 10 cupy | {cell} |\n")


def test_the_star_schema_benchmark_gives_the_rows_of_duckdb():
    rows = [line.split(" | ") for line in run(ssb, "--scale", "0.02").splitlines()[2:]]
    assert len(rows) == 13
    assert sum(int(row[1]) > 0 for row in rows) >= 10


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "-q", "-p", "no:cacheprovider"]))
