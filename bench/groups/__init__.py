"""Each module is a group: a docstring of one line, and `measure(bench)`, which yields rows."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness.bench import Bench
from harness.table import Row


@dataclass(frozen=True)
class Group:
    summary: str
    measure: Callable[[Bench], Iterator[Row]]


def discover() -> dict[str, Group]:
    names = sorted(found.name for found in pkgutil.iter_modules(__path__))
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    return {name: Group(module.__doc__ or name, module.measure) for name, module in modules.items()}
