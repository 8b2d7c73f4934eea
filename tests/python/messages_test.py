"""Errors and notes reach the user, in Python's words."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import texeldb
from texeldb._wording import reworded


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("with --duplicates first or last", 'with duplicates="first" or "last"'),
        ("--overlap first, last or narrowest", 'overlap="first", "last" or "narrowest"'),
        ("give --header or --no-header, not both", "give header=True or header=False, not both"),
        ("give --skip 2 if it is a title", "give skip=2 if it is a title"),
        ("--tolerance needs --asof", "tolerance= needs asof="),
        ("use --type zip=string; or", 'use type={"zip": "string"}; or'),
        ("give it: --edge x=wrap:PERIOD", 'give it: edge={"x": "wrap:PERIOD"}'),
        ("pack it with --inverse x:z", 'pack it with inverse={"x": "z"}'),
        ("try --encoding windows-1252.", 'try encoding="windows-1252".'),
        ("--table and --date-order dmy", 'name= and date_order="dmy"'),
        ("another --separator?", "another separator=?"),
        ("the key 'a --key b' and a--key.csv --keys", None),
        ("no column\n  SELECT x --key\n         ^", None),
    ],
)
def test_flags_become_arguments_and_the_users_text_stays(message, expected):
    assert reworded(message) == (expected or message)


def test_every_option_for_reading_a_table_has_an_argument():
    command = [os.environ["TEXELDB_CLI"], "pack", "--help"]
    usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    flags = set(re.findall(r"^ +(--[a-z-]+)", usage, re.MULTILINE)) - {"--quiet", "--help"}
    assert len(flags) > 30
    assert [flag for flag in flags if "--" in reworded(flag)] == []


def test_the_engines_errors_name_arguments():
    Path("t.csv").write_text("day,x\n01/02/2024,1\n")
    for call, argument in (
        (lambda: texeldb.table({"a": [0, 1], "b": [1, 2]}, range=["a", "b"]), "half_open=True"),
        (lambda: texeldb.table({"a": [0]}, method="cubic"), "axes="),
        (lambda: texeldb.pack("t.csv", asof="day"), 'date_order="dmy"'),
    ):
        with pytest.raises(texeldb.Error, match=argument) as caught:
            call()
        assert "--" not in str(caught.value)


def test_a_readers_notes_are_logged_and_kept(host, caplog):
    Path("t.csv").write_text("k,x\n1,NA\n2,5\n")
    Path("tables.toml").write_text('[tables.t]\nfile = "t.csv"\n')
    for notes_of in (
        lambda: texeldb.table("t.csv").notes,
        lambda: texeldb.pack("tables.toml")["t"].notes,
        lambda: host.query("SELECT x FROM input", "t.csv").note.splitlines(),
    ):
        caplog.clear()
        assert any("read as null" in note for note in notes_of())
        assert [r.levelname for r in caplog.records if "read as null" in r.message] == ["WARNING"]


def test_saving_spares_other_files_and_names_the_tables_that_go(shop, caplog):
    Path("notes.txt").write_text("mine")
    with pytest.raises(texeldb.FileError, match=r"notes\.txt"):
        shop.save("notes.txt")
    assert Path("notes.txt").read_text() == "mine"
    for names in (["bands", "ports"], ["bands", "ports"], ["bands"]):
        texeldb.pack([shop[name] for name in names]).save("shop.texel")
    assert caplog.messages == ["texeldb: shop.texel: replaced a pack that also held ports"]


def test_a_table_that_changes_nothing_warns_of_nothing(caplog):
    texeldb.table({"z": [0.1, 0.2], "n": [1, 2]}, axes={"x": [0, 1]})
    texeldb.table({"n": [1, 2]}, axes={"x": [0, 1]})
    assert caplog.records == []
