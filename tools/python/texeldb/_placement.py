"""Takes a call to where its arrays are, and puts other libraries' arrays into our own forms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _core
from ._cuda import CudaArray, card_of, is_foreign, on_card, on_host
from ._lanes import Lane, lane_of
from ._resident import DeviceColumn, DeviceResult, wrap


def lane_for(arguments: Iterable[object]) -> Lane | None:
    """That of the first array on a CUDA card; None if there is no such array."""
    first, cards = None, []
    for each in _leaves(arguments):
        if (card := _card_of(each)) is not None:
            first = first or _lane_of(each, card)
            cards.append(card)
    if len(set(cards)) > 1:
        places = " and ".join(f"cuda:{card}" for card in sorted(set(cards)))
        raise ValueError(f"the arrays are on different cards: {places}")
    return first


def options_for(lane: Lane | None) -> _core.CudaOptions:
    return _core.CudaOptions() if lane is None else lane.options()


def adopted(value: Any, lane: Lane | None) -> Any:
    """A `CudaArray` or a NumPy array for a foreign one, also inside a dict."""
    if isinstance(value, Mapping):
        is_plain = not any(map(is_foreign, value.values()))
        return value if is_plain else {name: adopted(each, lane) for name, each in value.items()}
    if isinstance(value, DeviceColumn):
        if lane is None or value._database.card is None or not value._owners:
            return value
        # It wraps arrays that may have been written since, on any stream.
        values, nulls, *_ = [*(adopted(each, lane) for each in value._owners), None]
        return wrap(value._database, values, nulls, value.type)
    if not is_foreign(value):
        return value
    return on_host(value) if lane is None or card_of(value) is None else on_card(value, lane)


def _leaves(arguments: Iterable[object]) -> Iterator[Any]:
    for each in arguments:
        yield from each.values() if isinstance(each, Mapping) else [each]


def _card_of(value: object) -> int | None:
    if isinstance(value, CudaArray):
        return value.lane.card
    if isinstance(value, DeviceColumn | DeviceResult):
        return value._database.card
    return card_of(value) if is_foreign(value) else None


def _lane_of(value: object, card: int) -> Lane:
    if isinstance(value, DeviceColumn):
        value = value._owners[0] if value._owners else value._result
    if isinstance(value, CudaArray):
        return value.lane
    if isinstance(value, DeviceResult) and value._lane is not None:
        return value._lane.renewed()
    return Lane(card) if isinstance(value, DeviceResult | None) else lane_of(value, card)
