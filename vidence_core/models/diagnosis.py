"""What an endpoint's error means: it will pass, the request is refused for good, or a setting is wrong."""

import re

import openai

from ..errors import BadRequest, ModelError, Outage, Refusal
from ..settings import Role

# Providers share no error codes, so their words are read.
_FILTERED = re.compile(
    r"content[ _-]?(filter|policy|management|exists risk)|data_?inspection|moderation|flagged|safety|prohibited",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context[ _](length|window|size)|maximum model length|prompt is too long", re.IGNORECASE)
_TOO_MANY_IMAGES = re.compile(r"(too many|at most|up to|max\w*|limit|exceed\w*)\b.{0,40}\bimage", re.IGNORECASE)


class Diagnosis:
    def __init__(self, role_name: str, role: Role):
        assert role.base_url
        self.role = role
        self.name = f"The {role_name} endpoint at {role.base_url.host}:{role.base_url.port}"
        self.setting = f"VIDENCE_{role_name.upper()}__"

    def of_error(self, error: openai.OpenAIError) -> ModelError:
        name, setting = self.name, self.setting
        if isinstance(error, openai.APITimeoutError):
            return Outage(f"{name} did not reply in {self.role.timeout:g} s. Raise {setting}TIMEOUT.")
        if not isinstance(error, openai.APIStatusError):
            return Outage(f"{name} cannot be reached. Start it, or check {setting}BASE_URL.")
        status = error.status_code
        failed = f"{name} failed with HTTP {status} ({self._quoted(error.message)})."
        if status in (408, 409, 429) or status >= 500:
            return Outage(f"{failed} Try again later.")
        if refusal := self.refusal(error.message):
            return refusal
        if status in (401, 403):
            return ModelError(f"{name} rejected the key (HTTP {status}). Set {setting}API_KEY.")
        kind = BadRequest if status in (400, 413, 422) else ModelError
        if status == 413 or _TOO_MANY_IMAGES.search(error.message):
            return kind(f"{failed} Set {setting}MAX_IMAGES to what it takes in one request.")
        return kind(f"{failed} Check {setting}MODEL and {setting}BASE_URL.")

    def refusal(self, said: str) -> Refusal | None:
        if _FILTERED.search(said) or _TOO_LONG.search(said):
            return Refusal(f"{self.name} refused the request ({self._quoted(said)}).")
        return None

    def _quoted(self, said: str) -> str:
        if self.role.api_key and (key := self.role.api_key.get_secret_value()):
            said = said.replace(key, "[key]")
        return " ".join(said.split())[:200]
