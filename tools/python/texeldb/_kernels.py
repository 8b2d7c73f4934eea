"""A PyOpenCL user's own kernels, reading the tables through the accessors."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._events import record, waits_in
from ._optional import is_a, require
from ._resident import DeviceColumn
from ._session import Connection


class Program:
    """What `Database.build` gives. As in PyOpenCL, each kernel is an attribute."""

    def __init__(self, program: Any) -> None:
        self.program = program
        """The `pyopencl.Program`."""

    def __getattr__(self, name: str) -> Kernel:
        opencl = require("pyopencl", "a kernel")
        if name.startswith("__") or name not in self.program.kernel_names.split(";"):
            raise AttributeError(f"the program has no kernel {name!r}")
        kernel = Kernel(opencl.Kernel(self.program, name))
        setattr(self, name, kernel)
        return kernel


class Kernel:
    """Called like a `pyopencl.Kernel`, with the database for its `TEXELDB` parameter."""

    def __init__(self, kernel: Any) -> None:
        self._lock = threading.Lock()
        self._kernel = kernel
        self._is_shared = False
        self._bound: dict[int, bytes] = {}  # The token of the session at each position.

    @property
    def kernel(self) -> Any:
        """The `pyopencl.Kernel`."""
        self._is_shared = True  # Its arguments may now be set by others.
        return self._kernel

    def __call__(
        self,
        queue: Any,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        *arguments: Any,
        wait_for: Sequence[Any] | None = None,
    ) -> Any:
        """Enqueues the kernel after its arrays' events, and gives its own event.

        An argument is the database, a PyOpenCL array, a DeviceColumn (its values), or anything that
        PyOpenCL takes, such as a buffer or a NumPy scalar.
        """
        if len(arguments) != self._kernel.num_args:
            name, count = self._kernel.function_name, self._kernel.num_args
            raise TypeError(f"kernel {name!r} takes {count} arguments, not {len(arguments)}")
        given = [each.values if isinstance(each, DeviceColumn) else each for each in arguments]
        arrays = [each for each in given if is_a(each, "pyopencl.array", "Array")]
        lists = [array.events for array in arrays]
        waits = [*(wait_for or ()), *waits_in(lists)]
        # PyOpenCL enqueues this, so the engine cannot flush the queues that it waits for.
        for other in {event.command_queue for event in waits} - {None}:
            other.flush()
        with self._lock:
            for position, argument in enumerate(given):
                self._set(position, argument)
            event = require("pyopencl", "a kernel").enqueue_nd_range_kernel(
                queue, self._kernel, tuple(global_size), local_size, wait_for=waits
            )
        queue.flush()
        record(event, lists, arrays=arrays, waited=waits)
        return event

    def _set(self, position: int, argument: Any) -> None:
        bound = self._bound.pop(position, None)
        if isinstance(argument, Connection):
            token = argument._session.header_token
            if self._is_shared or bound != token:
                argument.bind(self._kernel, position)
            self._bound[position] = token
        elif is_a(argument, "pyopencl.array", "Array"):
            self._kernel.set_arg(position, argument.data)
        elif isinstance(argument, np.ndarray | int | float) and not isinstance(
            argument, np.generic
        ):
            # OpenCL would take eight such bytes for the address of a buffer.
            raise TypeError(
                f"argument {position} is a {type(argument).__name__}; give an array on the device, "
                "or a scalar of a definite size such as numpy.int32"
            )
        else:
            self._kernel.set_arg(position, argument)
