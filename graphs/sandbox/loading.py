"""Importing a harness from its source text, and running its graph."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.abc import InspectLoader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from mcp import Client


class _Sources(MetaPathFinder, InspectLoader):
    def __init__(self, package: str, sources: Mapping[str, str]):
        self.package, self.sources = package, sources

    def _stem(self, name: str) -> str:
        return "".join(f"{part}/" for part in name.split(".")[1:])

    def _file(self, name: str) -> str:
        return f"{self._stem(name)}__init__.py" if self.is_package(name) else f"{self._stem(name)[:-1]}.py"

    def is_package(self, name: str) -> bool:
        return any(file.startswith(self._stem(name)) for file in self.sources)

    def get_source(self, name: str) -> str:
        return self.sources.get(self._file(name), "")

    def get_code(self, name: str) -> Any:
        return compile(self.get_source(name), f"harness/{self._file(name)}", "exec", dont_inherit=True)

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name.partition(".")[0] == self.package and (self.is_package(name) or self._file(name) in self.sources):
            return ModuleSpec(name, self, is_package=self.is_package(name))
        return None


def graph_module(package: str, sources: Mapping[str, str]) -> ModuleType:
    if package not in sys.modules:
        sys.meta_path.insert(0, _Sources(package, sources))
    return import_module(f"{package}.graph")


def limits(steps: int) -> Any:
    """LangGraph's configuration for an episode. It ends a graph that goes round without spending steps."""
    return {"recursion_limit": 16 * steps + 32}


async def drive(module: ModuleType, client: Client, steps: int) -> None:
    await module.graph.ainvoke({}, limits(steps), context=module.Tools(client))
