import os
import subprocess
from pathlib import Path

import pytest

import texeldb

MAY = {"name": ["Oslo"], "fare": [40]}
JUNE = {"name": ["Bergen", "Oslo"], "fare": [55, 42]}


def fares(rows):
    return texeldb.pack(rows, name="fares", key="name")


@pytest.mark.parametrize("portable", [False, True])
def test_the_header_and_the_texels_are_those_of_the_commands(portable):
    pack = fares(MAY)
    pack.save("may.texel")
    flags = ["--portable"] if portable else []
    for words in (["header", "--language", "opencl", "-o", "h.cl"], ["texels", "-o", "t.bin"]):
        subprocess.run([os.environ["TEXELDB_CLI"], *words, "may.texel", *flags], check=True)
    assert pack.header(portable=portable) == Path("h.cl").read_text()
    assert pack.texels(portable=portable) == Path("t.bin").read_bytes()
    assert (fares(JUNE).header(portable=portable) == pack.header(portable=portable)) == portable


def test_an_unknown_language_is_refused_with_the_choices():
    with pytest.raises(texeldb.UsageError, match="glsl"):
        fares(MAY).header("metal")
