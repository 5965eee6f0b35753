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
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|maximum model length|prompt is too long|input token count|range of input length",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance|(spend|usage|budget|key)[ _]limit[ _]exceeded|arrearage|FreeTierOnly",
    re.IGNORECASE,
)
_THROTTLED = "#token-limit"  # Only this link tells DashScope's limit for a minute from OpenAI's empty account.
_TOO_MANY_IMAGES = re.compile(r"(too many|at most|up to|max\w*|limit|exceed\w*)\b.{0,40}\bimage", re.IGNORECASE)


class Diagnosis:
    def __init__(self, role_name: str, role: Role):
        assert role.base_url
        self.role = role
        self.name = f"The {role_name} endpoint at {role.base_url.host}:{role.base_url.port}"
        self.setting = f"VIDENCE_{role_name.upper()}__"

    def of_error(self, error: openai.OpenAIError) -> ModelError:
        name, setting = self.name, self.setting
        if isinstance(error, openai.APIStatusError):
            return self.of_status(error.status_code, error.body, passing="retry-after" in error.response.headers)
        if isinstance(error, openai.APITimeoutError):
            return Outage(f"{name} did not reply in {self.role.timeout:g} s. Raise {setting}TIMEOUT.")
        return self.refusal(str(error)) or Outage(f"{name} cannot be reached. Start it, or check {setting}BASE_URL.")

    def of_body(self, error: Exception) -> ModelError:
        """For a body that came with HTTP 200 and is no completion. OpenRouter's has the status in it."""
        match error.args:
            case [{"code": int(status)} as body] if status >= 400:
                return self.of_status(status, body)
        # langchain's other errors list the fields of a completion, and one of those is `moderation`.
        if isinstance(error, ValueError) and (refusal := self.refusal(str(error))):
            return refusal
        return Outage(f"{self.name} sent no chat completion. Check {self.setting}BASE_URL, or try again.")

    def of_status(self, status: int, body: object, *, passing: bool = False) -> ModelError:
        """The whole body is read, as the client's own message leaves out the error's code."""
        name, setting, said = self.name, self.setting, _message(body)
        failed = f"{name} failed with HTTP {status} ({self._quoted(said) or 'no reason given'})."
        unpaid = not passing if status == 402 else _NO_CREDIT.search(str(body)) and _THROTTLED not in said
        if unpaid:
            return ModelError(f"{failed} Add credit to the account, or raise its limit.")
        if status in (402, 408, 409, 429) or status >= 500:
            return Outage(f"{failed} Try again later.")
        if refusal := self.refusal(body):
            return refusal
        if status == 401 or "valid API key" in said:  # Gemini says so with a 400.
            return ModelError(f"{name} rejected the key (HTTP {status}). Set {setting}API_KEY.")
        if status == 403:
            return ModelError(f"{failed} Check {setting}API_KEY, and what it may use.")
        kind = BadRequest if status in (400, 413, 422) else ModelError
        if status == 413 or _TOO_MANY_IMAGES.search(said):
            return kind(f"{failed} Set {setting}MAX_IMAGES to what it takes in one request.")
        return kind(f"{failed} Check {setting}MODEL and {setting}BASE_URL.")

    def refusal(self, body: object) -> Refusal | None:
        if _FILTERED.search(str(body)) or _TOO_LONG.search(str(body)):
            return Refusal(f"{self.name} refused the request ({self._quoted(_message(body))}).")
        return None

    def _quoted(self, said: str) -> str:
        if self.role.api_key and (key := self.role.api_key.get_secret_value()):
            said = said.replace(key, "[key]")
        return " ".join(said.split())[:200]


def _message(body: object) -> str:
    """Gemini puts its error in a list, and OpenRouter puts a provider's words under `raw`."""
    match body:
        case [{"error": inner}, *_] | {"metadata": {"raw": inner}} | {"message": inner}:
            return _message(inner)
    return str(body or "")
