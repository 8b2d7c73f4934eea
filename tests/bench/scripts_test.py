"""Tests of compare.py, and of peers.py with NumPy in the place of a peer."""

import importlib
import importlib.util
import unittest
from typing import Any
from unittest import mock

compare = importlib.import_module("compare")

# So that a test of how targets are judged does not depend on what they are today.
with_a_must_and_a_goal = mock.patch.dict(
    compare.GPU_TARGETS, gather=[compare.Target("peer", 1.35, 1.5)]
)


def record(contender: str, billions: float, **fields: object) -> dict[str, Any]:
    return {
        "workload": "gather",
        "contender": contender,
        "storage": None,
        "device": "a card",
        "per_second": billions * 1e9,
        "checked": True,
        **fields,
    }


@with_a_must_and_a_goal
class Compare(unittest.TestCase):
    def test_auto_is_held_to_the_best_checked_peer(self) -> None:
        peers = [record("cupy", 10), record("jax.jit", 50)]
        table, passed = compare.compare([*peers, record("texeldb", 70, storage="auto")])
        self.assertIn("| 1.40x | 1.35x: met | 1.5x: **missed** |", table)
        self.assertNotIn("cupy", table)
        self.assertTrue(passed)
        self.assertFalse(compare.compare([*peers, record("texeldb", 60, storage="auto")])[1])

    def test_a_wrong_peer_is_shown_and_is_no_yardstick(self) -> None:
        wrong = record("cupy", 500, checked=False)
        table, passed = compare.compare([wrong, record("texeldb", 70, storage="auto")])
        self.assertIn("**failed**", table)
        self.assertIn("not measured", table)
        self.assertFalse(passed)

    def test_sampler_is_held_to_the_same_storage(self) -> None:
        def sampler(contender: str, billions: float, storage: str) -> dict[str, Any]:
            fields = {"workload": "sampler", "storage": storage, "chosen_storage": storage}
            return record(contender, billions, **fields)

        baselines = [sampler("handwritten", 100, "buffer"), sampler("handwritten", 50, "image")]
        self.assertTrue(compare.compare([*baselines, sampler("texeldb", 49, "image")])[1])
        self.assertFalse(compare.compare([*baselines, sampler("texeldb", 90, "buffer")])[1])

    def test_star_is_held_to_the_peers_and_to_unfused_and_shown_beside_duckdb(self) -> None:
        def star(billions: float) -> Any:
            others = {"jax.jit": 5, "torch.compile": 4, "unfused": 9, "duckdb": 0.1}
            records = [record(name, rate, workload="star") for name, rate in others.items()]
            return compare.compare([*records, record("texeldb", billions, storage="auto")])

        self.assertIn("| 3.60x | 3.3x: met | 2.00x | 2x: met | 180.00x |", star(18)[0])
        self.assertTrue(star(18)[1])
        self.assertIn("| 3.40x | 3.3x: met | 1.89x | 2x: **missed** |", star(17)[0])
        self.assertFalse(star(17)[1])

    def test_a_cpu_is_held_to_openmp(self) -> None:
        ours = record("texeldb", 0.9, storage="auto", device_kind="CPU")
        self.assertIn("| 0.90x | 0.8x: met |", compare.compare([record("openmp", 1), ours])[0])
        for workload in ("star", "key-64"):
            loop = record("openmp", 2, workload=workload)
            self.assertFalse(compare.compare([loop, ours])[1], workload)

    def test_from_python_each_side_counts_by_its_faster_form(self) -> None:
        def passes(*rates: float) -> Any:
            scipy = [record("scipy", rate, workload="trilinear-python") for rate in (1, 2)]
            ours = [record("texeldb", rate, storage="auto", form=str(rate)) for rate in rates]
            return compare.compare(scipy + ours)[1]

        self.assertTrue(passes(30, 41))
        self.assertFalse(passes(30, 39))


class NumPyPeer:
    """The methods that `ArrayLibrary` leaves to each library."""

    device = "host"
    version = "any"
    side = "right"

    def upload(self, array: Any) -> Any:
        return array

    def download(self, array: Any) -> Any:
        return array

    def wait(self, result: Any) -> None:
        pass

    def count_up_to(self, points: Any, x: Any) -> Any:
        return points.searchsorted(x, side=self.side)


@unittest.skipUnless(importlib.util.find_spec("numpy"), "NumPy is not installed")
class Peers(unittest.TestCase):
    def setUp(self) -> None:
        self.peers = importlib.import_module("peers")
        library = importlib.import_module("peer_libraries").ArrayLibrary
        self.peer_type = type("NumPy", (NumPyPeer, library), {})

    def race(self, workload: str, **peers: Any) -> Any:
        return self.peers.race(self.peers.PROBLEMS[workload](self.peers.Source(1e-6)), peers)

    def test_every_plain_form_gives_the_expected_answers(self) -> None:
        for workload in self.peers.PROBLEMS:
            (result,) = self.race(workload, numpy=self.peer_type())
            self.assertTrue(result["checked"], (workload, result))

    def test_star_is_checked_to_a_fraction_of_each_sum(self) -> None:
        wrong = self.peer_type()
        right_sums = wrong.add_up
        wrong.add_up = lambda *arguments: right_sums(*arguments) * 1.001
        (result,) = self.race("star", wrong=wrong)
        self.assertIn("answer 0", result["error"])

    @unittest.skipUnless(importlib.util.find_spec("duckdb"), "DuckDB is not installed")
    def test_duckdb_gives_the_expected_sums(self) -> None:
        results = self.race("star", duckdb=self.peers.DuckDB(on_cpu=True))
        self.assertEqual([result.get("error") for result in results], [None, None])

    def test_a_wrong_peer_fails_alone(self) -> None:
        wrong = self.peer_type()
        wrong.side = "left"
        first, second = self.race("key", wrong=wrong, right=self.peer_type())
        self.assertIn("answer", first["error"])
        self.assertIsNone(first["per_second"])
        self.assertTrue(second["checked"])


if __name__ == "__main__":
    unittest.main()
