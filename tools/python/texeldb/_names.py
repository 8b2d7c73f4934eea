"""Names for columns that would otherwise share one."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence


def distinct(names: Sequence[str]) -> list[str]:
    """A name that repeats an earlier one gets a suffix, as in a statement's result: x, x_2."""
    taken = set(names)
    if len(taken) == len(names):
        return list(names)
    kept: dict[str, None] = {}
    for name in names:
        suffixed = (f"{name}_{number}" for number in itertools.count(2))
        free = next(each for each in suffixed if each not in taken) if name in kept else name
        taken.add(free)
        kept[free] = None
    return list(kept)


def repeated_in(names: Iterable[object]) -> set[str]:
    return {name for name, count in Counter(map(str, names)).items() if count > 1}


def ambiguous(name: str) -> ValueError:
    return ValueError(f"column {name!r} is given twice, so its name is ambiguous; rename one")
