"""The decorator for numba kernels, and the notice shown while they first compile."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import caching, event

from tda_embed.runtime.progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, cached on disk, releasing the GIL.

    numba notices changes to a kernel's own file only, so a kernel calls no kernel of another file.
    """

    def decorate(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # numba found no writable cache folder
            compiled._cache = _DisposableCache(function)  # what cache=True does, with its own class
        return cast(Function, compiled)

    return decorate


def inlined(function: Function) -> Function:
    """Plain Python when Python calls it, and compiled into any kernel that does."""
    return cast(Function, extending.register_jitable(inline="always", error_model="numpy")(function))


class _DisposableCache(caching.FunctionCache):  # type: ignore[misc]
    """A damaged cache file or a full disk costs a compilation, and never the result."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling raises whatever it happens to meet
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and str(started.data["dispatcher"].py_func.__module__).startswith("tda_embed."):
            self.shown = True
            announce("Compiling numerical kernels for their first use. This takes under a minute.")

    def on_end(self, ended: Any) -> None:
        """Only the start is worth a message."""


event.register("numba:compile", _CompilationNotice())
