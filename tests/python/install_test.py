"""Installs the package as a user would, outside the checkout, and runs the main job there."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
JOB = """
import sys, texeldb
assert texeldb.__file__.startswith(sys.prefix), texeldb.__file__
db = texeldb.open("ports.texel")
print(db["ports"].lookup(["OSL", "XXX"])["runways"].tolist(), db.device.kind != "host")
joined = "SELECT sum(runways) FROM input JOIN ports ON code = port"
print(db.query(joined, {"port": ["SFO", "OSL", "SFO"]}).to_rows())
texeldb.pack({"n": [2, 4], "size": ["small", "large"]}, key="n").save("sizes.texel")
"""


def run(*command, **options):
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{' '.join(words)}\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that what is not yet committed counts too."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    author = ["-c", "user.name=TexelDB", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "--all"], [*author, "commit", "--message", "Copy"]):
        run("git", *words, cwd=folder)
    return folder


@pytest.fixture
def environment(tmp_path, tmp_path_factory):
    """Nothing of the checkout, and the compile lines of the main build, which ccache then knows."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    defines = [f"-DTEXELDB_WARNINGS_AS_ERRORS={os.environ['TEXELDB_WARNINGS_AS_ERRORS']}"]
    if shutil.which("ccache"):
        defines.append("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
    return variables | {
        "CCACHE_BASEDIR": str(tmp_path_factory.getbasetemp()),
        "CMAKE_ARGS": " ".join(defines),
        "CXX": os.environ["TEXELDB_CXX"],
        "PIP_CONSTRAINT": str(ROOT / "tests/requirements.txt"),
        "SKBUILD_BUILD_DIR": "build",
        "TMPDIR": str(tmp_path),
    }


def use(environment, *machine):
    """Gives what the job prints."""
    python, command = Path("fresh/bin/python").absolute(), Path("fresh/bin/texeldb").absolute()
    Path("ports.csv").write_text("code,runways\nSFO,4\nOSL,2\n")
    run(*machine, command, "pack", "ports.texel", "ports.csv", "--key", "code", env=environment)
    printed = run(*machine, python, "-c", JOB, env=environment)
    answer = run(*machine, command, "lookup", "sizes.texel", "-", input="n\n4\n", env=environment)
    assert answer == "n,size\n4,large\n"
    return printed


def install_and_use(requirement, environment):
    run(sys.executable, "-m", "venv", "--without-pip", "fresh")
    pip = [sys.executable, "-m", "pip", "--python", Path("fresh/bin/python").absolute()]
    run(*pip, "install", "--no-compile", "--no-cache-dir", requirement, env=environment)
    installed = run(*pip, "list", "--format=freeze", env=environment)
    assert [line.partition("==")[0] for line in installed.split()] == ["numpy", "texeldb"]
    assert use(environment) == "[2, None] True\n[(10,)]\n"


def test_from_a_wheel_that_stands_alone(repository, environment):
    run(repository / "tools/wheel", Path("dist").absolute(), env=environment)
    shutil.rmtree(repository / "build")
    (wheel,) = Path("dist").glob("*manylinux*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"texeldb/py.typed", "texeldb/_core.pyi"} <= set(names)
    assert all(name.startswith(("texeldb/", "texeldb-", "texeldb.")) for name in names), names
    assert any("licenses/bundled/libhdf5" in name for name in names)
    install_and_use(wheel, environment)
    assert use(environment, ROOT / "tests/support/bare_machine") == "[2, None] False\n[(10,)]\n"


def test_from_a_git_url(repository, environment):
    install_and_use(f"git+{repository.as_uri()}", environment)
