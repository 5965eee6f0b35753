"""Every setting, in one model: flags, then `VIDENCE_*`, then `vidence.toml` in the working directory."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import Field, HttpUrl, SecretStr, StringConstraints, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from .contract import CHANNELS, Budget, Channel, Record
from .errors import BadInput, explain
from .files import read_text

SETTINGS_FILE = Path("vidence.toml")
TRAINED = "training.json"
"""The file in which a trained planner's folder says how it was trained."""
_EMBEDDED = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
_EMBEDDED_EDITOR = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
Precision = Literal["auto", "float32", "bfloat16", "float16"]


class Prices(Record):
    """For a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, read: float, written: float) -> float:
        return (read * self.input + written * self.output) / 1e6


class Role(Record):
    """A chat or vision model: at an OpenAI-compatible endpoint if `base_url` is set, and embedded otherwise."""

    model: str
    base_url: HttpUrl | None = None
    api_key: SecretStr | None = None
    extra_body: dict[str, Any] = {}
    max_images: int = Field(48, ge=1)
    timeout: float = Field(120, gt=0)
    retries: int = Field(6, ge=0)
    prices: Prices | None = None
    writes: bool | None = None


class Sandbox(Record):
    """What a confined harness may use for one question."""

    seconds: float = Field(30, gt=0, description="Of its own. The time that the host takes to serve it is free.")
    megabytes: int = Field(1024, ge=64)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="VIDENCE_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True, extra="forbid"
    )

    home: Path = user_cache_path("vidence", appauthor=False)
    cache: bool = True
    cache_gigabytes: float = Field(10, ge=0)
    roots: list[Path] = []
    mcp_token: SecretStr | None = None

    planner: Role = Role(model=_EMBEDDED)
    inspector: Role = Role(model=_EMBEDDED)
    judge: Role | None = None
    editor: Role | None = None
    reader_model: str = "google/flan-t5-base"
    picture_model: str = "google/siglip-base-patch16-224"
    text_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    rerank_model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    speech_model: str = "openai/whisper-base"
    device: str = "auto"
    precision: Precision = "auto"

    decoder: Literal["pyav", "decord"] = "pyav"
    ocr: Literal["rapidocr", "easyocr"] = "rapidocr"
    ocr_languages: list[str] = ["en"]
    language: Annotated[str, StringConstraints(to_lower=True, pattern="^[A-Za-z]{2,3}$")] | None = None
    audio_track: int | None = Field(None, ge=0)
    speech: bool = True
    subtitles: bool = True
    captions: Literal["off", "on-demand", "all"] = "off"
    chroma_url: HttpUrl | None = None

    evidence: Literal["all", "frames"] = "all"
    budget: Budget = Budget()
    sandbox: Sandbox = Sandbox()

    @property
    def evidence_channels(self) -> tuple[Channel, ...]:
        return CHANNELS if self.evidence == "all" else ("picture",)

    @property
    def planner_writes(self) -> bool:
        """Unless the role says, a model at an endpoint writes its actions, and a trained one does as it was taught."""
        role, trained = self.planner, Path(self.planner.model).expanduser() / TRAINED
        if role.writes is not None:
            return role.writes
        return bool(role.base_url) or (trained.exists() and json.loads(trained.read_bytes())["writes"])

    @property
    def judge_in_force(self) -> Role:
        return self.judge or (self.planner if self.planner.base_url else Role(model=self.reader_model))

    @property
    def editor_in_force(self) -> Role:
        return self.editor or (self.planner if self.planner.base_url else Role(model=_EMBEDDED_EDITOR))

    @property
    def frames_per_look(self) -> int:
        return min(self.budget.frames_per_look, self.inspector.max_images)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    path = file or SETTINGS_FILE
    try:
        saved = tomllib.loads(read_text(path)) if file or path.exists() else {}

        class Saved(Settings):
            @classmethod
            def settings_customise_sources(cls, settings_cls: type[BaseSettings], *_: Any, **sources: Any) -> Any:
                return sources["init_settings"], sources["env_settings"], InitSettingsSource(settings_cls, saved)

        return Settings.model_construct(**dict(Saved(**{k: value for k, value in flags.items() if value is not None})))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}. Correct that line.") from error
    except (ValidationError, SettingsError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else str(error)
        raise BadInput(f"Bad setting: {cause}. Correct it in {path} or the VIDENCE_* variables.") from None


def serving_settings(roots: Sequence[Path] = (), file: Path | None = None) -> Settings:
    """The settings of a server, which always has roots: those given, those set, or the working directory."""
    settings = load_settings(file)
    folders = [root.expanduser().absolute() for root in roots or settings.roots or [Path.cwd()]]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise BadInput(f"The root {missing[0]} is not a folder. Give one that exists.")
    return settings.model_copy(update={"roots": folders})
