"""A PyOpenCL user's own kernels, reading the tables through the accessors."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._optional import is_a, require
from ._resident import DeviceColumn

if TYPE_CHECKING:
    from ._database import Database


class Program:
    """What `Database.build` gives. As in PyOpenCL, each kernel is an attribute."""

    def __init__(self, database: Database, program: Any) -> None:
        self._database = database
        self.program = program
        """The `pyopencl.Program`."""

    def __getattr__(self, name: str) -> Kernel:
        opencl = require("pyopencl", "a kernel")
        if name.startswith("__") or name not in self.program.kernel_names.split(";"):
            raise AttributeError(f"the program has no kernel {name!r}")
        kernel = Kernel(self._database, opencl.Kernel(self.program, name))
        setattr(self, name, kernel)
        return kernel


class Kernel:
    """Called like a `pyopencl.Kernel`, with the database for its `TEXELDB` parameter."""

    def __init__(self, database: Database, kernel: Any) -> None:
        self._database = database
        self._lock = threading.Lock()
        self.kernel = kernel
        """The `pyopencl.Kernel`."""

    def __call__(
        self,
        queue: Any,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        *arguments: Any,
        wait_for: Sequence[Any] = (),
    ) -> Any:
        """Enqueues the kernel after its arrays' events, and gives its own event.

        An argument is the database, a PyOpenCL array, a DeviceColumn (its values), or anything that
        PyOpenCL takes, such as a buffer or a NumPy scalar.
        """
        if len(arguments) != self.kernel.num_args:
            name, count = self.kernel.function_name, self.kernel.num_args
            raise TypeError(f"kernel {name!r} takes {count} arguments, not {len(arguments)}")
        given = [each.values if isinstance(each, DeviceColumn) else each for each in arguments]
        arrays = [each for each in given if is_a(each, "pyopencl.array", "Array")]
        waits = [*wait_for, *(event for array in arrays for event in array.events)]
        with self._lock:
            for position, argument in enumerate(given):
                self._set(position, argument)
            event = require("pyopencl", "a kernel").enqueue_nd_range_kernel(
                queue, self.kernel, tuple(global_size), local_size, wait_for=waits
            )
        for array in arrays:
            array.add_event(event)
        return event

    def _set(self, position: int, argument: Any) -> None:
        if isinstance(argument, type(self._database)):
            argument.bind(self.kernel, position)
        elif is_a(argument, "pyopencl.array", "Array"):
            self.kernel.set_arg(position, argument.data)
        elif isinstance(argument, np.ndarray | int | float) and not isinstance(
            argument, np.generic
        ):
            # OpenCL would take eight such bytes for the address of a buffer.
            raise TypeError(
                f"argument {position} is a {type(argument).__name__}; give an array on the device, "
                "or a scalar of a definite size such as numpy.int32"
            )
        else:
            self.kernel.set_arg(position, argument)
