"""The graphs that `langgraph dev` serves. It has no authentication, so they read only under the allowed roots."""

from graphs.answer import Ask, answer_graph
from mcp_servers.episode.host import Host
from vidence_core.index.video import VideoIndex
from vidence_core.question import question
from vidence_core.roots import confined
from vidence_core.settings import serving_settings

_settings = serving_settings()


def _hosting(ask: Ask) -> Host:
    asked = question(ask.get("question", ""), ask.get("options"))
    return Host(VideoIndex(confined(ask.get("video", ""), _settings.roots), _settings), asked)


answer = answer_graph(_hosting)
