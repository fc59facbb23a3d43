"""The errors that the package raises on purpose."""

from typing import Any


class InputError(ValueError):
    """The data or an option is not usable. The message names the cause."""


class PluginError(InputError):
    """A plugin failed to load, raised, or broke its contract."""


class BudgetError(MemoryError):
    """The work would pass the memory budget or a stated limit, and was not started.

    Attributes:
        problem: The message without its advice, where a caller could work out better advice.
        needed: The bytes that would have let the refused step go ahead, or 0.
        undecided: It is the Čech complex that was refused, after rounding left an alpha complex in doubt.
    """

    undecided = False

    def __init__(self, message: str, problem: str | None = None, needed: float = 0.0) -> None:
        super().__init__(message)
        self.problem, self.needed = problem, needed


class NotCertifiedError(RuntimeError):
    """`require="certified"` was not met, or a result without Betti numbers was asked for its classes.

    The result is kept as `certificate`."""

    def __init__(self, message: str, certificate: Any = None) -> None:
        super().__init__(message)
        self.certificate = certificate
