"""Tests of run.py and its report, and of from_python.py. TEXELDB_BENCH names texeldb-bench."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from scripts_test import record, with_a_must_and_a_goal

run = importlib.import_module("run")
charts = importlib.import_module("report_charts")
page = importlib.import_module("report_page").page
markdown = importlib.import_module("report_tables").markdown

CARD = {"device_kind": "discrete GPU", "driver": "1.0", "spread": 0.01}


def ours(billions, **fields):
    return record("texeldb", billions, **{"storage": "auto"} | CARD | fields)


def peer(billions, **fields):
    return record("cupy", billions, **{"spread": 0.02} | fields)


def results_of(*records):
    return run.Results("today", "a host", [], list(records))


@with_a_must_and_a_goal
class Report(unittest.TestCase):
    def test_a_missed_must_is_a_fault_and_a_missed_goal_is_not(self):
        self.assertEqual(results_of(ours(140), peer(100)).faults(), [])
        self.assertEqual(
            results_of(ours(140), peer(100)).verdict(), "Musts met: 1 of 1. Goals met: 0 of 1."
        )
        missed = results_of(ours(130), peer(100))
        self.assertEqual(missed.faults(), ["gather: 1.300x best peer, but must be 1.35x"])
        self.assertIn("| `gather` | 130 | 100 CuPy | **1.30** | 1.35 | 1.5 |", markdown(missed))

    def test_a_must_without_a_yardstick_is_not_counted_as_met(self):
        results = results_of(ours(140))
        self.assertEqual(results.verdict(), "Musts met: 0 of 1.")
        self.assertIn("not judged: gather", page(results))

    def test_a_wrong_answer_anywhere_is_a_fault(self):
        wrong = ours(1, workload="sweep", variant="zipf", rows=1000, checked=False, error="word 3")
        results = results_of(wrong | {"per_second": None})
        self.assertEqual(results.faults(), ["sweep: TexelDB, zipf, auto failed: word 3"])
        self.assertIn("word 3", page(results))

    def test_the_limit_is_shown_beside_what_the_goal_needs(self):
        traffic = {"requests": 1, "bytes_in": 4, "bytes_out": 17}
        limit = record("bare", 125, workload="limits", variant="gather", **traffic)
        results = results_of(ours(100), peer(60), limit)
        self.assertIn("| `gather` | 1 | 4 | 17 | 125 | 100 | 80% | 90.0 |", markdown(results))
        self.assertIn("100 of 125", page(results))

    def test_only_faster_contenders_are_listed_as_winners(self):
        text = markdown(results_of(ours(2), peer(1), record("openmp", 3)))
        winners = text.partition("## Where something else wins")[2]
        self.assertIn("| `gather` | OpenMP | 3.00 | 2.00 | 1.50 |", winners)
        self.assertNotIn("CuPy", winners)

    def test_the_sweep_flags_auto_where_it_is_behind(self):
        point = {"workload": "sweep", "variant": "sorted", "rows": 1000}
        auto = ours(90, **point, chosen_storage="buffer", behind_best=0.1, warnings=["behind"])
        results = results_of(auto, ours(100, **point, storage="image"))
        row = "| sorted | 16 kB | `buffer` | 90.0 | 100 |  |  | **10.0%** |"
        self.assertIn(row, markdown(results))
        self.assertIn("at 1 of 1 points", page(results))
        self.assertEqual(results.faults(), [])

    def test_bars_are_in_proportion(self):
        chart = ElementTree.fromstring(charts.headline(results_of(ours(120), peer(40))))
        *_, long, short = (float(r.get("width")) for r in chart.iterfind("{*}rect"))
        self.assertAlmostEqual(long / short, 3, places=2)

    def test_text_is_escaped(self):
        name = '<script>"R&D" | card'
        results = results_of(ours(1, device=name), peer(1, checked=False, error="</li><script>"))
        self.assertNotIn("<script>", page(results))
        self.assertIn("&lt;script&gt;", page(results))
        self.assertIn(name, ElementTree.fromstring(charts.headline(results)).findtext("{*}title"))
        self.assertIn("\\| card", markdown(results))


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, *arguments, flags=()):
        line = [sys.executable, "-B", *flags, run.__file__, self.folder, *arguments]
        return subprocess.run(line, capture_output=True, text=True)

    def program(self, records, ending=""):
        """Stands in for texeldb-bench, and stops in the middle of a record."""
        lines = "".join(f"{json.dumps(each)},\n" for each in records)
        path = self.folder / "program"
        path.write_text(f"#!/bin/sh\ncat <<'END'\n[\n{lines}{{\"work\nEND\n{ending}\n")
        path.chmod(0o755)
        return path

    def saved(self):
        return json.loads((self.folder / "results.json").read_text())

    def outcomes(self):
        return [part["outcome"] for part in self.saved()["parts"]]

    def test_it_runs_the_real_program_and_can_draw_again(self):
        bench = os.environ["TEXELDB_BENCH"]
        done = self.command("--bench", bench, "--only", "limits,sweep", "--scale", "1e-6")
        if "needs an OpenCL device" in done.stderr:
            self.skipTest("there is no OpenCL device")
        self.assertEqual(done.returncode, 0, done.stderr)
        report = self.folder / "report.html"
        first = report.read_text()
        self.assertIn("clustered", first)
        report.unlink()
        again = self.command("--render", "--markdown")
        self.assertEqual(report.read_text(), first)
        self.assertIn("| bytes written in a stream |", again.stdout)

    @unittest.skipUnless(os.name == "posix", "it needs a shell")
    def test_the_status_follows_the_musts_and_absent_packages_are_skipped(self):
        for billions, status in ((110, 0), (90, 1)):
            program = self.program([ours(billions), peer(100)])
            arguments = ["--bench", program, "--only", "workloads,peers,python"]
            done = self.command(*arguments, flags=["-S", "-E"])
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertEqual(self.outcomes(), ["done", *["skipped"] * 4])
            self.assertIn("not installed: texeldb, scipy", done.stderr)

    @unittest.skipUnless(os.name == "posix", "it needs a shell")
    def test_a_part_that_fails_or_overruns_keeps_its_records(self):
        for ending, reason, kept in (("exit 3", "exit status 3", 2), ("exec sleep 60", "limit", 1)):
            program = self.program([ours(1)], ending)
            limit = "2" if kept == 1 else "60"
            done = self.command("--bench", program, "--only", "limits,sweep", "--time-limit", limit)
            self.assertEqual(done.returncode, 1)
            self.assertEqual(self.saved()["records"], [ours(1)] * kept)
            self.assertEqual(self.outcomes()[2:4], ["failed", "failed"])
            self.assertIn(reason, (self.folder / "report.html").read_text())

    def test_a_run_that_measures_nothing_spares_earlier_results(self):
        (self.folder / "results.json").write_text("[]")
        bench = os.environ["TEXELDB_BENCH"]
        done = self.command("--bench", bench, "--only", "limits", "--device", "no such card")
        self.assertEqual(done.returncode, 1)
        self.assertIn("nothing was measured", done.stderr)
        self.assertEqual(self.saved(), [])

    def test_bad_usage_is_named(self):
        (self.folder / "results.json").write_text("[]")
        for arguments, hint in (
            (["--only", "swep"], "sweep"),
            (["--scale", "nan"], "above 0"),
            (["--time-limit", "0"], "above 0"),
            (["--bench", "no-such-program"], "no-such-program"),
            (["--render"], "results.json was not written by run.py"),
        ):
            done = self.command(*arguments)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(hint, done.stderr.splitlines()[-1])


@unittest.skipIf(run.absent("texeldb", "scipy"), "the module or SciPy is not installed")
class FromPython(unittest.TestCase):
    def setUp(self):
        self.script = importlib.import_module("from_python")

    def test_every_form_agrees_with_scipy(self):
        if not any(device.kind == "CPU" for device in self.script.texeldb.devices()):
            self.skipTest("there is no CPU device")
        records = self.script.measure(1e-6)
        self.assertEqual([each.get("error") for each in records], [None] * 4)
        self.assertIn("| TexelDB, lookup |", markdown(results_of(*records)))

    def test_a_stray_answer_fails_its_form_alone(self):
        np, form = self.script.np, self.script.Form
        answers = ([0, 1], [0, 1.001], [np.nan, 1], [0, 1.00001])
        records = self.script.race([form({}, np.array(each).copy) for each in answers])
        self.assertEqual([each["checked"] for each in records], [True, False, False, True])


if __name__ == "__main__":
    unittest.main()
