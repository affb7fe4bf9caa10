"""A checksum of all that a function's results may depend on, so that an edit gets new scores.

It is the checksum of a pickle, in which the user's own functions, classes and modules are spelled
out and not just named. Nothing ever loads that pickle.
"""

import dis
import functools
import hashlib
import io
import os
import pickle
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
# What Python keeps in a class for its own use.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}
_HANDLES = (io.IOBase, type(threading.Lock()), type(threading.RLock()))


def fingerprint(value: object) -> str:
    """Raises what pickle does if `value` depends on something that cannot be looked into."""
    digest = _Digest()
    _Describer(digest, protocol=5).dump(value)
    return digest.sha256.hexdigest()


class _Digest:
    def __init__(self) -> None:
        self.sha256 = hashlib.sha256()

    def write(self, data: Any, /) -> None:
        self.sha256.update(pickle.PickleBuffer(data).raw())


class _Describer(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        # The order of a set, and which equal strings are one object, differ between processes.
        if type(value) in (set, frozenset):
            return sorted(map(fingerprint, value))
        return value.encode(errors="surrogatepass") if type(value) is str else None

    def reducer_override(self, value: Any) -> Any:
        parts = _parts(value)
        # As the state of an object, the parts may refer back to it.
        return NotImplemented if parts is None else (object, (), parts)


def _parts(value: Any) -> object:
    """What stands for a value that pickle would only name, or would refuse."""
    match value:
        case FunctionType():
            return _function(value)
        case CodeType():
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_exceptiontable, value.co_consts, names, arguments
        case CellType():
            with suppress(ValueError):
                return [value.cell_contents]
            return []
        case ModuleType():
            own = {name: part for name, part in vars(value).items() if not name.startswith("__")}
            return _release(value.__name__) or [own]
        case type() if value.__module__ != "builtins":
            if release := _release(value.__module__):
                return release, value.__qualname__
            own = {name: part for name, part in vars(value).items() if name not in _BOOKKEEPING}
            return value.__qualname__, value.__bases__, own
        case property():
            return value.fget, value.fset
        case functools.cached_property():
            return [value.func]
        case staticmethod() | classmethod() | functools._lru_cache_wrapper():
            return [value.__wrapped__]
        case MappingProxyType():
            return [dict(value)]
        case _ if isinstance(value, _HANDLES):
            return [type(value).__name__]
    return None


def _function(function: FunctionType) -> object:
    release = _release(function.__globals__.get("__name__"))
    # A library's decorator makes functions of its own, with the user's in their closures.
    if release and _release(function.__module__) and "<locals>" not in function.__qualname__:
        return release, function.__qualname__
    given = function.__defaults__, function.__kwdefaults__, function.__closure__, vars(function)
    return function.__code__, given, release or list(_used(function.__code__, function.__globals__))


def _used(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """The globals that some code reads, and the modules that it imports."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    looks_up_by_name = not {"globals", "eval"}.isdisjoint(code.co_names)
    for index, step in enumerate(steps):
        if step.opname == "IMPORT_NAME":
            level, names = steps[index - 2].argval, steps[index - 1].argval
            with suppress(ImportError):
                yield __import__(step.argval, scope, None, names or (), level)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
            yield step.argval, scope[step.argval]
    if looks_up_by_name:
        yield {name: part for name, part in scope.items() if not name.startswith("__")}
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _used(constant, scope)


def _release(name: str | None) -> object:
    """What identifies an installed or compiled module. `None` for the user's own source."""
    package = (name or "__main__").partition(".")[0]
    path = getattr(sys.modules.get(name or ""), "__file__", None) or ""
    is_installed = "site-packages" in path or "dist-packages" in path or package == "secateur"
    if package == "__main__":
        return None
    if path and (is_installed or path.endswith((".so", ".pyd"))):
        version = str(getattr(sys.modules.get(package), "__version__", ""))
        return name, version, os.path.exists(path) and os.path.getmtime(path)
    is_standard = path.startswith(_STANDARD_LIBRARY) if path else package in sys.stdlib_module_names
    return (name, sys.version) if is_standard else None
