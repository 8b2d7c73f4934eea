"""Libraries that a user may have. None is imported until something asks for its objects."""

import importlib
import sys
from typing import Any


def is_a(value: object, module: str, *classes: str) -> bool:
    """Whether the value is of one of these classes. It cannot be if their module is not loaded."""
    loaded = sys.modules.get(module)
    if loaded is None:
        return False
    if len(classes) == 1:
        return isinstance(value, getattr(loaded, classes[0], ()))
    return isinstance(value, tuple([getattr(loaded, name, ()) for name in classes]))


def require(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"{purpose} needs {package}: pip install {package}") from error
