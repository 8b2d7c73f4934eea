"""Compiles every kind of generated kernel for AMD's and Intel's cards. None of them is run there.

The fault layer passes PoCL off as a GPU, and keeps the source of each program.
"""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from kernel_kinds import STATEMENTS, TABLES, look_up, products, reduce_bags

import texeldb

CLANG = os.environ["TEXELDB_CLANG"]
OWN_KERNEL = """#include "texeldb.cl"
__kernel void own(TEXELDB db, __global float* x) { *x = t_interpolate(db, x[0], x[1], x[2]).z; }"""

pytestmark = pytest.mark.skipif(
    not (shutil.which(CLANG) and shutil.which("ocloc")), reason="it needs Clang and ocloc"
)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    os.environ["TEXELDB_SOURCES"] = str(folder)
    os.environ["TEXELDB_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    for kind in TABLES:
        look_up(kind, "buffer", device="gpu")
    for storage in ("image", "image-buffer"):
        for kind in ("key", "tetrahedral"):
            look_up(kind, storage, device="gpu")
    for how in ("sum", "mean", "min", "max"):
        reduce_bags(how, device="gpu")
    db = texeldb.open(products(key="id"), device="gpu")
    keys = np.random.default_rng(1).integers(2**30, size=2000)
    batch = {"k": db.upload(keys), "x": db.upload(np.ones(len(keys)))}
    for sql in STATEMENTS:
        db.query(sql, batch, [0] * sql.count("?"))
    texeldb.open(TABLES["linear"](), device="gpu", storage="buffer").build(OWN_KERNEL)
    files = sorted(folder.iterdir())
    names = {name for x in files for name in re.findall(r"void (\w+)\(", x.read_text())}
    assert names >= {"texeldb_batch", "list_kept", "merge_runs", "texeldb_fetch_rate", "own"}
    return files


def compile_all(sources, command_for, product):
    def run(source):
        done = subprocess.run(
            command_for(source), cwd=source.parent, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{source}\n{done.stdout}{done.stderr}"
        assert next(source.parent.glob(source.stem + product)).stat().st_size > 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run, sources))


def test_for_amd(sources):
    flags = "-x cl -cl-std=CL1.2 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O1 -c"
    compile_all(sources, lambda source: [CLANG, *flags.split(), source], ".o")


def test_for_intel(sources):
    flags = "compile -q -device skl -options -cl-std=CL1.2 -file"
    compile_all(sources, lambda source: ["ocloc", *flags.split(), source], "_*.bin")
