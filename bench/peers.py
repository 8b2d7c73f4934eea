#!/usr/bin/env python3
"""Times PyTorch, torch.compile, jax.jit, CuPy and DuckDB on the workloads of texeldb-bench.

Prints the same JSON records, one for each form of each peer, and progress on standard error.
Inputs are resident and results stay on the device. Exits with 1 if any form fails.
"""

import argparse
import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from peer_duckdb import DuckDB
from peer_hash_table import HashTable
from peer_host import HOST_LIBRARIES
from peer_libraries import ARRAY_LIBRARIES, Form, Peer
from peer_problems import LOOKUPS, Problem, Source
from peer_shapes import SHAPES
from peer_star import star
from peer_texeldb import HostEngine, OnOpenCL, OnTensors

Record = dict[str, Any]

PROBLEMS = LOOKUPS | {"star": star}
PEERS = ARRAY_LIBRARIES | {"duckdb": DuckDB}
OURS: dict[str, Callable[[bool], Peer]] = {
    "texeldb": OnTensors,
    "texeldb-opencl": OnOpenCL,
    "texeldb-host": HostEngine,
}
CONTENDERS = PEERS | {"hash-table": HashTable} | HOST_LIBRARIES | OURS

ROUNDS = 7
ROUND_SECONDS = 0.02  # Long enough for the one wait not to count.
MOST_PASSES = 25
CHECKED_ANSWERS = 50_000


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:1000]


def timings(rates: list[float], error: str) -> Record:
    """The fields of a record that say how it went."""
    if error:
        nothing = dict.fromkeys(("per_second", "spread"))
        return nothing | {"checked": False, "rounds": len(rates), "error": error}
    median = statistics.median(rates)
    return {
        "per_second": median,
        "checked": True,
        "spread": (max(rates) - min(rates)) / median,
        "slowest": min(rates),
        "fastest": max(rates),
        "rounds": len(rates),
    }


class Entry:
    """One form of one peer in a race. A step that raises puts it out, and the others go on."""

    def __init__(self, contender: str, peer: Peer, form: Form, problem: Problem) -> None:
        self.contender = contender
        self.peer = peer
        self.form = form
        self.problem = form.problem or problem
        self.function = form.function
        self.inputs: list[Any] = []
        self.passes = 1
        self.rates: list[float] = []
        self.error = ""

    def attempt(self, step: Callable[["Entry"], None]) -> None:
        if not self.error:
            try:
                step(self)
            except Exception as error:
                self.error = describe(error)

    def call(self) -> Any:
        result = self.function(*self.inputs)
        return self.form.finish(*result) if self.form.finish else result

    def seconds_for(self, passes: int) -> float:
        start = time.perf_counter()
        for _ in range(passes - 1):
            self.call()
        self.peer.wait(self.call())
        return time.perf_counter() - start

    def warm_up(self) -> None:
        self.inputs = [self.peer.upload(array) for array in self.form.inputs]
        self.function = self.peer.compile(self.form.function)
        self.seconds_for(2)
        self.passes = min(math.ceil(ROUND_SECONDS / self.seconds_for(1)), MOST_PASSES)

    def time_one_round(self) -> None:
        self.seconds_for(1)  # A card takes a millisecond or two to turn from OpenCL to CUDA.
        self.rates.append(self.passes * self.problem.lookups / self.seconds_for(self.passes))

    def check(self) -> None:
        result = self.call()
        if len(result) != self.problem.answers:
            raise ValueError(f"{len(result)} answers, not {self.problem.answers}")
        at = np.linspace(0, len(result) - 1, min(len(result), CHECKED_ANSWERS)).astype(np.int64)
        expected = self.problem.expected(at)
        found = self.peer.download(result[self.peer.upload(at)]).reshape(expected.shape)
        tolerance = self.problem.tolerance
        allowed = tolerance * np.abs(expected) if self.problem.relative else tolerance
        right = np.abs(found - expected) <= allowed if tolerance else found == expected
        if not right.all():
            first = tuple(np.argwhere(~right)[0])
            raise ValueError(f"answer {at[first[0]]} is {found[first]}, not {expected[first]}")

    def record(self) -> Record:
        return {
            "contender": self.contender,
            "storage": None,
            "device": self.peer.device,
            **timings(self.rates, self.error),
            "lookups": self.problem.lookups,
            "rows": self.problem.rows,
            "tolerance": self.problem.tolerance,
            "form": self.form.name,
            "version": self.peer.version,
        }


def entries_of(contender: str, peer: Peer, problem: Problem) -> list[Entry]:
    try:
        return [Entry(contender, peer, form, problem) for form in peer.forms(problem)]
    except Exception as error:
        failed = Entry(contender, peer, Form("its set-up", list, ()), problem)
        failed.error = describe(error)
        return [failed]


def race(problem: Problem, peers: dict[str, Peer]) -> list[Record]:
    entries = [entry for name, peer in peers.items() for entry in entries_of(name, peer, problem)]
    for step in [Entry.warm_up, *[Entry.time_one_round] * ROUNDS, Entry.check]:
        for entry in entries:
            entry.attempt(step)
    return [entry.record() for entry in entries]


def measure(workloads: list[str], scale: float, peers: dict[str, Peer]) -> Iterator[Record]:
    for workload in workloads:
        start = time.perf_counter()
        records = race((PROBLEMS | SHAPES)[workload](Source(scale)), peers)
        print(f"{workload} ({time.perf_counter() - start:.1f} s in all)", file=sys.stderr)
        for record in records:
            figure = record.get("error") or f"{record['per_second'] / 1e9:.4g} billion/s"
            print(f"  {record['contender']:<15}{record['form']:<20}{figure}", file=sys.stderr)
            yield {"workload": workload, **record, "scale": scale}
        for name, peer in peers.items():
            try:
                peer.release_memory()
            except Exception as error:
                print(f"{name} kept its memory: {describe(error)}", file=sys.stderr)


def start_peers(names: list[str], on_cpu: bool) -> tuple[dict[str, Peer], bool]:
    """The peers that start, and whether every installed one did."""
    peers = {}
    all_started = True
    for name in names:
        try:
            peers[name] = CONTENDERS[name](on_cpu)
        except ModuleNotFoundError as error:
            print(f"{name} is skipped: {error}", file=sys.stderr)
        except Exception as error:
            hint = "" if on_cpu else " (without a GPU, pass --device cpu)"
            print(f"{name} FAILED to start{hint}: {describe(error)}", file=sys.stderr)
            all_started = False
    return peers, all_started


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(PROBLEMS))
    parser.add_argument(
        "--only",
        default=",".join(PEERS),
        metavar="PEER,...",
        help="default: %(default)s; texeldb adds its calls on PyTorch's tensors",
    )
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--scale", type=float, metavar="FRACTION", help="default: 1; 1/64 on a CPU")
    arguments = parser.parse_args()
    arguments.only = arguments.only.split(",")
    for given, known in ((arguments.workloads, PROBLEMS), (arguments.only, CONTENDERS)):
        for name in given:
            if name not in known:
                parser.error(f"'{name}' is not one of {', '.join(known)}")
    if arguments.scale is None:
        arguments.scale = 1 / 64 if arguments.device == "cpu" else 1.0
    if not 0 < arguments.scale <= 1:
        parser.error("--scale must be above 0 and at most 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    peers, passed = start_peers(arguments.only, arguments.device == "cpu")
    if not peers:
        print("no peer can run: install torch, jax, cupy or duckdb", file=sys.stderr)
        return 1
    separator = "\n"
    print("[", end="")
    try:
        for record in measure(arguments.workloads or list(PROBLEMS), arguments.scale, peers):
            print(separator + json.dumps(record), end="", flush=True)
            separator = ",\n"
            passed = passed and record["checked"]
    finally:
        print("\n]")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
