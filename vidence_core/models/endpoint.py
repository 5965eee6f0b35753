"""Any OpenAI-compatible endpoint, through langchain-openai."""

import base64
import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import openai
from cachetools import LRUCache, cached
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from openai.types.chat import ChatCompletionMessage
from PIL import Image
from pydantic import SecretStr

from .. import cache, meter
from ..errors import ModelError, Outage, Refusal
from ..media.frame import jpeg
from ..settings import Role, Settings
from .chat import PIXELS_A_TOKEN, Chosen, Prompt, Written, choice_named, lettered
from .diagnosis import Diagnosis
from .weights import LONGEST_TIMEOUT

_THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
_OBJECT = re.compile(r"(?:```\w*\s*)?\{")
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")  # OpenRouter, vLLM and DeepSeek.
_REQUEST_BYTES = 14_000_000  # Under 20 MB in base64.


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int
    """Of text alone, as images are charged as frames."""
    billed_input: int
    billed_output: int


class Endpoint:
    def __init__(self, role_name: str, role: Role, settings: Settings):
        self.role, self.settings, self.diagnosis = role, settings, Diagnosis(role_name, role)

    def write(self, prompt: Prompt, *, system: str = "", max_tokens: int = 256) -> Written:
        (reply,) = self.remembered(["write", system, prompt], lambda: [self.complete(prompt, system)])
        return Written(reply.text, reply.tokens)

    def choose(self, prompt: Prompt, choices: Sequence[str]) -> Chosen:
        reply = self.write([*prompt, f"{lettered(choices)}\nReply with the letter of your choice alone."])
        named = choice_named(reply.text, choices)
        marks = [float(named in (choice, None)) for choice in choices]
        return Chosen([mark / sum(marks) for mark in marks], reply.tokens)

    def remembered(self, call: object, converse: Callable[[], list[Completion]]) -> list[Completion]:
        """The replies of an exchange, from the cache if it has them, and charged either way."""
        role, fresh = self.role, []

        def compute() -> list[Completion]:
            fresh.extend(converse())
            return fresh

        key = [str(role.base_url), role.model, role.extra_body, call]
        replies: list[Completion] = cache.remembered(self.settings, key, compute, cache.as_json(list[Completion]))
        if role.prices:
            money = sum(role.prices.of(reply.billed_input, reply.billed_output) for reply in replies)
            meter.current().add(meter.Meter(money=money, saved_money=0 if fresh else money))
        return replies

    @property
    def _own_limit(self) -> float:
        """A reply that is cut at the user's own limit would be cut again."""
        body = self.role.extra_body
        return float(body.get("max_tokens") or body.get("max_completion_tokens") or "inf")

    def complete(self, prompt: Prompt, system: str) -> Completion:
        """One reply. The client retries 429, 5xx and timeouts, and this retries replies that are empty or cut off."""
        messages = _messages(prompt, system)
        cut_off, fault = None, ModelError()
        for attempt in range(self.role.retries + 1):
            time.sleep(min(8, 0.1 * (2**attempt - 1)))
            try:
                # A chat model changes itself on its first call, which breaks a call in another thread.
                reply = _client(self.role).model_copy().invoke(messages)
            except openai.OpenAIError as error:
                raise self.diagnosis.of_error(error) from None
            except (ValueError, TypeError, LookupError, AttributeError) as error:  # From parsing another kind of body.
                if not isinstance(fault := self.diagnosis.of_body(error), Outage):
                    raise fault from None
                continue
            text, reason = _THINKING.sub("", reply.text).strip(), reply.response_metadata.get("finish_reason")
            if str(reason).startswith("content_filter") or reply.additional_kwargs.get("refusal"):
                raise Refusal(f"{self.diagnosis.name} refused the request on account of its content.")
            fault = Outage(
                f"{self.diagnosis.name} sent a broken or empty reply (finish reason: {reason}). "
                "Try again, or another model."
            )
            if text and reason not in _BROKEN_OFF:
                completion = _completion(text, prompt, system, reply)
                unfinished = reason == "length" or (_OBJECT.match(text) and text.count("{") > text.count("}"))
                if not unfinished or completion.billed_output >= self._own_limit:
                    return completion
                cut_off = completion
        if cut_off:  # The server's limit cuts every reply, and its start may be enough.
            return cut_off
        raise fault


class _Chat(ChatOpenAI):
    def _create_chat_result(self, response: Any, generation_info: dict[str, Any] | None = None) -> ChatResult:
        """A choice that Gemini has blocked has no message, and langchain would fail before it read the reason."""
        for choice in getattr(response, "choices", None) or ():
            if choice.finish_reason and not choice.message:
                choice.message = ChatCompletionMessage(role="assistant")
        return super()._create_chat_result(response, generation_info)


@cached(LRUCache(16), key=lambda role: (json.dumps(role.model_dump(mode="json")), role.api_key), lock=Lock())
def _client(role: Role) -> ChatOpenAI:
    # Unless both are given, the client sends this endpoint a key from OPENAI_API_KEY or OPENAI_CUSTOM_HEADERS.
    key = role.api_key or SecretStr("none")
    return _Chat(
        model=role.model,
        base_url=str(role.base_url),
        api_key=key,
        default_headers={"Authorization": f"Bearer {key.get_secret_value()}"},
        extra_body=role.extra_body or None,
        timeout=min(role.timeout, LONGEST_TIMEOUT),
        max_retries=role.retries,
        use_responses_api=False,
    )


def _messages(prompt: Prompt, system: str) -> list[BaseMessage]:
    images = sum(not isinstance(piece, str) for piece in prompt)
    blocks: list[Any] = [_block(piece, _REQUEST_BYTES // max(1, images)) for piece in prompt]
    user = HumanMessage(blocks if images else "\n".join(map(str, prompt)))
    return [SystemMessage(system), user] if system else [user]


def _block(piece: str | Image.Image, most_bytes: int) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    data = base64.b64encode(jpeg(piece, most_bytes))
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data.decode()}"}}


def _completion(text: str, prompt: Prompt, system: str, reply: AIMessage) -> Completion:
    """With the endpoint's own counts. Where it gives none, four characters make a token."""
    words = (len(system) + sum(len(piece) for piece in prompt if isinstance(piece, str))) // 4
    pixels = sum(piece.width * piece.height for piece in prompt if not isinstance(piece, str))
    usage = reply.usage_metadata
    read = usage["input_tokens"] if usage else words + pixels // PIXELS_A_TOKEN
    # Gemini bills its thinking as output, and counts it only in the total.
    written = max(usage["output_tokens"], usage["total_tokens"] - read) if usage else len(text) // 4
    return Completion(text, (words if pixels else read) + written, read, written)
