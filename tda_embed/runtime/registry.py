"""Finding embedders, filtrations and engines by name. The built-in ones are entry points too."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from tda_embed.errors import BudgetError, InputError, PluginError

Role = Literal["embedder", "filtration", "engine"]

# Listed here and not in the package's metadata, so that no installed plugin can take a trusted name.
_BUILT_IN: dict[Role, dict[str, str]] = {
    "embedder": {
        "sdp": "tda_embed.embedding.embedders:Semidefinite",
        "mds": "tda_embed.embedding.embedders:ClassicalScaling",
        "mvu": "tda_embed.embedding.embedders:VarianceUnfolding",
    },
    "filtration": {
        "cech": "tda_embed.engines.filtrations:Cech",
        "rips": "tda_embed.engines.filtrations:Rips",
        "alpha": "tda_embed.engines.filtrations:Alpha",
    },
    "engine": {
        "native": "tda_embed.engines.adapters:Native",
        "ripser": "tda_embed.engines.adapters:Ripser",
        "gudhi": "tda_embed.engines.adapters:Gudhi",
        "redzed": "tda_embed.engines.redzed:Redzed",
    },
}
_METHOD: dict[Role, str] = {"embedder": "embed", "filtration": "build", "engine": "diagrams"}


def available(role: Role) -> list[str]:
    """The names of the built-in and the installed plugins. Nothing is imported.

    Args:
        role: "embedder", "filtration" or "engine".

    Example:
        >>> import tda_embed as te
        >>> te.plugins.available("filtration")[:2]
        ['cech', 'rips']
    """
    return list(dict.fromkeys([*_BUILT_IN[role], *sorted(entry_points(group=f"tda_embed.{role}s").names)]))


def resolve(role: Role, choice: Any) -> Any:
    """The object for a name, a class or an object."""
    name = name_of(role, choice)
    point = _entry_point(role, choice) if isinstance(choice, str) else None
    with blaming(role, choice):
        found = point.load() if point else choice
        found = found() if isinstance(found, type) else found
    if not callable(getattr(found, _METHOD[role], None)):
        raise PluginError(f"The {role} {name!r} has no method {_METHOD[role]}().")
    return found


def _entry_point(role: Role, name: str) -> EntryPoint:
    group = f"tda_embed.{role}s"
    if name in _BUILT_IN[role]:
        return EntryPoint(name, _BUILT_IN[role][name], group)
    for point in entry_points(group=group, name=name):
        return point
    raise InputError(f"Unknown {role} {name!r}. Choose from: {', '.join(available(role))}.")


def built_in_name(role: Role, choice: Any) -> str | None:
    """The name of a built-in choice, or None for a plugin. A subclass of a built-in is a plugin."""
    kind = choice if isinstance(choice, type) else type(choice)
    for name, home in _BUILT_IN[role].items():
        if home == f"{kind.__module__}:{kind.__qualname__}" or (isinstance(choice, str) and choice == name):
            return name
    return None


def name_of(role: Role, choice: Any) -> str:
    """What results and messages call the choice."""
    if isinstance(choice, str):
        return choice
    return built_in_name(role, choice) or str(getattr(choice, "__name__", type(choice).__name__))


@contextmanager
def blaming(role: Role, choice: Any) -> Iterator[None]:
    """Turn whatever a plugin raises into a `PluginError` that names it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if built_in_name(role, choice) or isinstance(error, BudgetError | PluginError):
            raise
        raise PluginError(
            f"The {role} {name_of(role, choice)!r} failed: {type(error).__name__}: {error}"
        ) from error
