"""Checks every pixel that examples/grade_frames gives against FFmpeg's lut3d filter."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

RAW_4K = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", "3840x2160"]


class GradeFrames(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(4)
        # Each pixel of noise is a case of its own, and some lie beyond the table's ends.
        frame = self.random.random(3 * 3840 * 2160, np.float32) * 1.1 - 0.05
        frame.tofile(self.folder / "in.raw")

    def grade(self, frames, out):
        command = [os.environ["GRADE_FRAMES"], "look.cube", frames, out]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def write_random_cube(self):
        rows = self.random.random((17**3, 3))
        np.savetxt(self.folder / "look.cube", rows, "%.6f", header="LUT_3D_SIZE 17", comments="")

    def assert_graded_as_by_ffmpeg(self):
        done = self.grade("in.raw", "ours.raw")
        self.assertEqual(done.returncode, 0, done.stderr)
        ffmpeg = ["ffmpeg", "-nostdin", "-v", "error", *RAW_4K, "-i", "in.raw"]
        ffmpeg += ["-vf", "lut3d=look.cube:interp=tetrahedral", *RAW_4K, "theirs.raw"]
        subprocess.run(ffmpeg, cwd=self.folder, check=True)
        ours, theirs = (np.fromfile(self.folder / f, "<f4") for f in ("ours.raw", "theirs.raw"))
        self.assertGreater(theirs.std(), 0.1)
        self.assertLess(np.abs(ours - theirs).max(), 1e-5)

    def test_a_random_table(self):
        self.write_random_cube()
        self.assert_graded_as_by_ffmpeg()

    def test_a_real_look(self):
        sample = Path(os.environ.get("TEXELDB_SAMPLE_DATA", "")) / "17p_cmp.cube"
        if not sample.is_file():
            self.skipTest("TEXELDB_SAMPLE_DATA has no 17p_cmp.cube")
        (self.folder / "look.cube").write_bytes(sample.read_bytes())
        self.assert_graded_as_by_ffmpeg()

    def test_bad_files_are_named(self):
        self.write_random_cube()
        (self.folder / "short.raw").write_bytes(bytes(1000))
        for frames, out, words in [
            ("short.raw", "out.raw", "short.raw ends in the middle"),
            ("absent.raw", "out.raw", "cannot read a frame from absent.raw"),
            ("in.raw", "./in.raw", "OUT is not IN"),
        ]:
            done = self.grade(frames, out)
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)


if __name__ == "__main__":
    unittest.main()
