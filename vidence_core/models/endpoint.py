"""Any OpenAI-compatible endpoint, through langchain-openai."""

import base64
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import openai
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from PIL import Image
from pydantic import SecretStr

from ..errors import ModelError
from ..media.frame import jpeg
from ..settings import Role
from .chat import Chosen, Prompt, Written, lettered

_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_REQUEST_BYTES = 14_000_000  # Under 20 MB in base64.


class Endpoint:
    def __init__(self, role_name: str, role: Role):
        assert role.base_url
        self.role = role
        self.name = f"The {role_name} endpoint at {role.base_url.host}:{role.base_url.port}"
        self.setting = f"VIDENCE_{role_name.upper()}__"
        self.client = ChatOpenAI(
            model=role.model,
            base_url=str(role.base_url),
            # Without a key of its own the client would send an ambient OPENAI_API_KEY to this endpoint.
            api_key=role.api_key or SecretStr("none"),
            extra_body=role.extra_body or None,
            timeout=role.timeout,
            max_retries=role.retries,
            use_responses_api=False,
        )

    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        share = _REQUEST_BYTES // max(1, sum(not isinstance(piece, str) for piece in prompt))
        blocks: list[Any] = [_block(piece, share) for piece in prompt]
        only_text = all(isinstance(piece, str) for piece in prompt)
        user = HumanMessage("\n".join(map(str, prompt)) if only_text else blocks)
        try:
            reply = self.client.invoke([SystemMessage(system), user] if system else [user])
        except openai.OpenAIError as error:
            raise ModelError(f"{self.name} {self._diagnosis(error)}") from None
        except (
            ValueError,
            TypeError,
            KeyError,
            IndexError,
            AttributeError,
        ):  # What parsing another kind of page gives.
            raise ModelError(f"{self.name} sent no chat completion. Check {self.setting}BASE_URL.") from None
        text = _THINKING.sub("", reply.text).strip()
        if not text:
            reason = reply.response_metadata.get("finish_reason")
            raise ModelError(f"{self.name} sent an empty reply (finish reason: {reason}). Try again, or another model.")
        words = len(system) + len(text) + sum(len(piece) for piece in prompt if isinstance(piece, str))
        counted = reply.usage_metadata
        if counted and only_text:
            return Written(text, counted["total_tokens"])
        # An endpoint's count of the prompt includes its images, which are charged as frames.
        return Written(text, words // 4 + (max(0, counted["output_tokens"] - len(text) // 4) if counted else 0))

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        reply = self.write([*prompt, f"{lettered(choices)}\nReply with the letter of your choice alone."])
        letters = ascii_uppercase[: len(choices)]
        named = re.findall(rf"\b[{letters}]\b", reply.text)
        if not named:
            raise ModelError(f"{self.name} named none of the choices. Try again, or another model.")
        return Chosen([float(letter == named[0]) for letter in letters], reply.tokens)

    def _diagnosis(self, error: openai.OpenAIError) -> str:
        if isinstance(error, openai.APITimeoutError):
            return f"did not reply in {self.role.timeout:g} s. Raise {self.setting}TIMEOUT."
        if not isinstance(error, openai.APIStatusError):
            return f"cannot be reached. Start it, or check {self.setting}BASE_URL."
        if error.status_code in (401, 403):
            return f"rejected the key (HTTP {error.status_code}). Set {self.setting}API_KEY."
        said = " ".join(error.message.split())
        if self.role.api_key:
            said = said.replace(self.role.api_key.get_secret_value(), "[key]")
        passing = error.status_code == 429 or error.status_code >= 500
        remedy = "Try again later." if passing else f"Check {self.setting}MODEL and {self.setting}BASE_URL."
        return f"failed with HTTP {error.status_code} ({said[:200]}). {remedy}"


def _block(piece: str | Image.Image, most_bytes: int) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    data = base64.b64encode(jpeg(piece, most_bytes))
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data.decode()}"}}
