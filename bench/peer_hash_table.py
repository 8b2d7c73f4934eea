"""The peer that a key lookup deserves: a plain hash table on the card, in a kernel under CuPy."""

from typing import Any

import numpy as np
from peer_libraries import CuPy, Form
from peer_problems import Array, Problem

MULTIPLIER = 0x9E3779B97F4A7C15
FIND = f"""
    const longlong2* pairs = reinterpret_cast<const longlong2*>(&slots[0]);
    unsigned slot = (unsigned long long)key * {MULTIPLIER}ull >> (64 - bits);
    longlong2 pair = pairs[slot];
    while (pair.x != key && pair.x != 0) {{
        slot = (slot + 1) & ((1u << bits) - 1);
        pair = pairs[slot];
    }}
    value = pair.y;"""


def open_addressing(keys: Array, values: Array, bits: int) -> Array:
    """A key and its value in each slot, placed by linear probing. The key 0 marks an empty one."""
    slots = np.zeros((2**bits, 2), np.int64)
    tried = (keys.view(np.uint64) * np.uint64(MULTIPLIER) >> np.uint64(64 - bits)).astype(np.int64)
    waiting = np.arange(len(keys))
    while len(waiting):
        free = waiting[slots[tried[waiting], 0] == 0]
        slots[tried[free]] = np.stack([keys[free], values[free]], axis=1)
        waiting = waiting[slots[tried[waiting], 0] != keys[waiting]]
        tried[waiting] = (tried[waiting] + 1) % len(slots)
    return slots


class HashTable(CuPy):
    def forms(self, problem: Problem) -> list[Form]:
        """A smaller table stays in the cache, and a larger one has fewer collisions."""
        if problem.kind != "key":
            return []
        keys, values, wanted = problem.inputs
        find = self.cupy.ElementwiseKernel(
            "int64 key, raw int64 slots, int32 bits", "int64 value", FIND
        )

        def of_size(bits: int) -> Form:
            def look_up(slots: Any, wanted: Any) -> Any:
                return find(wanted, slots, np.int32(bits))

            return Form(f"2^{bits} slots", look_up, (open_addressing(keys, values, bits), wanted))

        return [of_size(len(keys).bit_length() + more) for more in (0, 1)]
