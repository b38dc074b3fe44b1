"""Knows the objects of optional libraries, without importing those."""

import sys


def is_instance(value: object, name: str, *modules: str) -> bool:
    """Whether `value` is of the class `name` in one of these modules. One that nobody has imported
    can have made no object."""
    loaded = (sys.modules.get(module) for module in modules)
    return any(isinstance(value, getattr(module, name, ())) for module in loaded)
