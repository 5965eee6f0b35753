"""The model behind each role."""

from ..settings import Role, Settings
from .chat import Chat
from .weights import reads_only_text


def vision_model(settings: Settings) -> Chat:
    return _model("inspector", settings.inspector, settings)


def planner_model(settings: Settings) -> Chat:
    role = settings.planner
    if not role.base_url and reads_only_text(role.model, settings.home):
        from .language import LanguageModel

        return LanguageModel(role.model, settings)
    return _model("planner", role, settings)


def editor_model(settings: Settings) -> Chat:
    role = settings.editor_in_force
    if role.base_url:
        return _model("editor" if settings.editor else "planner", role, settings)
    from .language import LanguageModel

    return LanguageModel(role.model, settings)


def _model(name: str, role: Role, settings: Settings) -> Chat:
    if role.base_url:
        from .endpoint import Endpoint

        return Endpoint(name, role, settings)
    from .vision import VisionModel

    return VisionModel(role.model, settings)
