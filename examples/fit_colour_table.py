"""Learns a colour table that turns one image into another, saves it as a pack, and grades with it.

Usage: python fit_colour_table.py BEFORE.png AFTER.png look.texel graded.png

The images show the same picture, before and after a grade. It needs PyTorch and Pillow, and uses a
CUDA card if there is one.
"""

import sys
from typing import Any

import numpy as np
import torch
from PIL import Image

import texeldb
import texeldb.torch

CHANNELS = ("red", "green", "blue")
NODES = np.linspace(0, 1, 17, dtype=np.float32)
STEPS = 300
PIXELS_PER_STEP = 1 << 15
SMOOTHNESS = 0.01
PLACE = "cuda" if torch.cuda.is_available() else "cpu"


def read(path: str) -> torch.Tensor:
    return torch.tensor(np.array(Image.open(path).convert("RGB")), device=PLACE) / 255


def roughness(values: torch.Tensor) -> torch.Tensor:
    """Keeping this low gives sensible values to colours that the picture lacks."""
    return sum(values.diff(n=2, dim=axis).square().mean() for axis in range(3))


def fit(before: torch.Tensor, after: torch.Tensor) -> Any:
    unchanged = torch.tensor(np.stack(np.meshgrid(NODES, NODES, NODES, indexing="ij"), -1))
    look = texeldb.torch.Grid([NODES] * 3, torch.nn.Parameter(unchanged)).to(PLACE)
    optimiser = torch.optim.Adam(look.parameters(), lr=0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        pixels = torch.randint(len(before), (PIXELS_PER_STEP,), device=PLACE)
        error = (look(before[pixels]) - after[pixels]).square().mean()
        optimiser.zero_grad()
        (error + SMOOTHNESS * roughness(look.values)).backward()
        optimiser.step()
        schedule.step()
    return look.values.detach().cpu().numpy()


def save(values: Any, path: str) -> None:
    channels = {name: values[..., i] for i, name in enumerate(CHANNELS)}
    axes = {"r": NODES, "g": NODES, "b": NODES}
    texeldb.pack(texeldb.table(channels, name="look", axes=axes, edge="clamp")).save(path)


def grade(image: torch.Tensor, path: str) -> torch.Tensor:
    channels = texeldb.torch.Lookup(texeldb.open(path)["look"])(*image.unbind(-1)).values
    return torch.stack([channels[name] for name in CHANNELS], -1).clamp(0, 1)


def main(before_path: str, after_path: str, pack_path: str, graded_path: str) -> None:
    before, after = read(before_path), read(after_path)
    if before.shape != after.shape:
        sys.exit("the two images differ in size")
    torch.manual_seed(1)
    save(fit(before.reshape(-1, 3), after.reshape(-1, 3)), pack_path)
    graded = grade(before, pack_path)
    Image.fromarray((255 * graded).round().byte().cpu().numpy()).save(graded_path)
    was, now = (255 * (image - after).abs().mean().item() for image in (before, graded))
    print(f"The mean difference from {after_path} went from {was:.1f} to {now:.1f} of 255.")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
