"""Filling a template, of the project's own or of the package that asks."""

import json
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from ..spans import clock


@cache
def _environment(package: str) -> Environment:
    loaders = [PackageLoader(package), PackageLoader("vidence_core.pages")]
    environment = Environment(
        loader=ChoiceLoader(loaders), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"clock": clock, "brief": _brief}
    return environment


def _brief(fields: dict[str, Any] | None) -> str:
    """A line for each field, with the middle of a long one left out."""
    texts = {k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for k, v in (fields or {}).items()}
    return "\n".join(
        f"{k}: {text if len(text) < 900 else f'{text[:500]} … {text[-300:]}'}" for k, text in texts.items()
    )


def render(package: str, template: str, **values: Any) -> str:
    return _environment(package).get_template(template).render(values)
