"""Writes the files beside it with other people's programs, which the tests then do not need.

It needs LibreOffice Calc, and `pip install openpyxl safetensors ml_dtypes numpy`.
"""

import csv
import datetime
import importlib
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent


def with_libreoffice(source: Path, target: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation={Path(folder).as_uri()}/profile"
        command = ["soffice", profile, "--headless", *options, "--convert-to", "xlsx"]
        subprocess.run([*command, "--outdir", folder, source], check=True)
        shutil.copy(Path(folder) / f"{source.stem}.xlsx", HERE / target)


def with_openpyxl(target: str) -> None:
    book = importlib.import_module("openpyxl").Workbook()
    types: list[Callable[[str], object]] = [
        str,
        str,
        float,
        int,
        lambda cell: float(cell.removesuffix("%") + "e-2"),
        datetime.date.fromisoformat,
        datetime.datetime.fromisoformat,
        lambda cell: cell == "TRUE",
    ]
    with (HERE / "prices.csv").open(encoding="utf-8", newline="") as file:
        for line, row in enumerate(csv.reader(file), 1):
            for column, (cell, convert) in enumerate(zip(row, types, strict=True), 1):
                if cell:
                    book.active.cell(line, column, convert(cell) if line > 3 else cell)
            book.active.cell(line, 5).number_format = "0.0%"
    book.create_sheet("Unused")
    book.save(HERE / target)


def with_safetensors(target: str) -> None:
    bfloat16 = importlib.import_module("ml_dtypes").bfloat16
    tensors = {
        "embed.weight": np.array([[1, -2.5], [3.140625, 2.0**100], [0, np.inf]], bfloat16),
        "id": np.array([7, -1, 2**53 + 1], np.int64),
        "known": np.array([True, False, True]),
        "norm": np.array([0.5, 1.5], np.float16),
        "step": np.array(12, np.int32),
    }
    save = importlib.import_module("safetensors.numpy").save
    (HERE / target).write_bytes(save(tensors, {"format": "np"}))


if __name__ == "__main__":
    # UTF-8 with commas, the first column as text, and dates and percentages detected.
    CSV_FILTER = "--infilter=CSV:44,34,76,1,1/2,1033,false,true"
    with_libreoffice(HERE / "prices.csv", "libreoffice.xlsx", CSV_FILTER)
    with_openpyxl("openpyxl.xlsx")
    with_safetensors("model.safetensors")
