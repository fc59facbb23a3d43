"""The decorator for numba kernels, and the notice shown while they first compile."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from tda_embed.runtime.progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, cached on disk, releasing the GIL.

    numba notices changes to a kernel's own file only, so a kernel calls no kernel of another file.
    """

    def decorate(function: Function) -> Function:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **settings)(function))
        except RuntimeError:  # numba found no writable cache folder
            return cast(Function, numba.njit(**settings)(function))

    return decorate


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and started.data["dispatcher"].py_func.__module__.startswith("tda_embed."):
            self.shown = True
            announce("Compiling numerical kernels for their first use. This takes under a minute.")

    def on_end(self, ended: Any) -> None:
        """Only the start is worth a message."""


event.register("numba:compile", _CompilationNotice())
