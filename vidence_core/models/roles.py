"""The model behind each role."""

from ..settings import Settings
from .chat import Chat


def vision_model(settings: Settings) -> Chat:
    if settings.inspector.base_url:
        from .endpoint import Endpoint

        return Endpoint("inspector", settings.inspector)
    from .vision import VisionModel

    return VisionModel(settings)


def planner_model(settings: Settings) -> Chat:
    if settings.planner.base_url:
        from .endpoint import Endpoint

        return Endpoint("planner", settings.planner)
    from .reader import Reader

    return Reader(settings.planner.model, settings)
