import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings as hypothesis_settings

import vidence
from tests.support import clips
from tests.support.endpoint import Endpoint

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One home for the whole run, and none of the developer's own settings."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("VIDENCE_")]:
            patch.delenv(name)
        patch.setenv("VIDENCE_HOME", str(folder))
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield folder


@pytest.fixture(scope="session")
def talk(home, tmp_path_factory):
    """The demo talk, indexed with the real models. Of parallel workers, the first makes it and the others copy it."""
    own = tmp_path_factory.getbasetemp()
    first = vidence.load_settings(home=(own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "first")
    with FileLock(f"{first.home}.lock"):
        video = vidence.demo(settings=first)
        vidence.index(video, settings=first)
    for name in ("indexes", "models"):
        shutil.copytree(first.home / name, home / name, dirs_exist_ok=True)
    return Path(shutil.copy(video, tmp_path_factory.mktemp("talk")))


@pytest.fixture
def talk_copy(talk, tmp_path):
    return Path(shutil.copy(talk, tmp_path / "copy.mp4"))


@pytest.fixture
def clip(tmp_path):
    return clips.write(tmp_path / "clip.mp4")


@pytest.fixture
def planner():
    endpoint = Endpoint()
    yield endpoint
    endpoint.close()


inspector = pytest.fixture(planner.__wrapped__, name="inspector")
editor = pytest.fixture(planner.__wrapped__, name="editor")


@pytest.fixture
def scripted(planner, inspector):
    """Settings with both roles at scripted endpoints. A script may vary its replies, so there is no cache."""
    usual = {"planner": planner.role(), "inspector": inspector.role(), "cache": False}
    return lambda **more: vidence.load_settings(**usual | more)
