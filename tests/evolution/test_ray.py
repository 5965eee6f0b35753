"""A real Ray cluster of two nodes, on loopback."""

import os
import signal
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import psutil
import pytest
from huggingface_hub.constants import HF_HOME

import vidence
from tests.support import clips
from vidence_core.index.video import VideoIndex
from vidence_core.workers import Workers

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="The extra `ray` is not installed.")


@pytest.fixture(scope="module")
def ray(tmp_path_factory):
    """Ray reads its variables on import, so no test imports it but through this."""
    # A head with no such file asks the cloud providers' metadata services where it runs, even with statistics off.
    user = tmp_path_factory.mktemp("user")
    (user / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps every node on 127.0.0.1.
        patch.setenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
        patch.setenv("RAY_worker_niceness", "0")  # Or other tests starve the workers.
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("HOME", str(user))
        assert "ray" not in sys.modules
        import ray.cluster_utils

        yield ray


@pytest.fixture(scope="module")
def cluster(ray):
    nodes = ray.cluster_utils.Cluster()
    for _ in range(2):
        nodes.add_node(num_cpus=1, num_gpus=0, include_dashboard=False, node_ip_address="127.0.0.1")
    yield nodes.address
    ray.shutdown()
    nodes.shutdown()


def test_results_equal_the_local_ones_though_a_worker_is_killed(
    cluster, questions, scripted, inspector, tmp_path, results_in
):
    vidence.evaluate(questions, tmp_path / "local", settings=scripted())
    script, killed = inspector.script, []

    def killing(request):
        if not killed:
            mine = psutil.Process().children(recursive=True)
            killed.append(next(p for p in mine if p.status() != "zombie" and p.cmdline()[0].startswith("ray::_called")))
            os.kill(killed[0].pid, signal.SIGKILL)
        return script(request)

    inspector.script = killing
    vidence.evaluate(questions, tmp_path / "spread", ray=cluster, settings=scripted())
    assert killed
    assert results_in(tmp_path / "spread") == results_in(tmp_path / "local")


@pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")
def test_a_confined_harness_runs_on_the_workers(cluster, questions, scripted, tmp_path):
    options = {"harness": vidence.new_harness(tmp_path / "mine"), "limit": 2, "settings": scripted()}
    assert vidence.evaluate(questions, tmp_path / "spread", ray=cluster, **options).precision == 0.5


def test_an_index_equals_the_local_one(cluster, tmp_path):
    video = clips.write(tmp_path / "two-parts.mp4", [0, 64, 130, 140])
    spread, local = vidence.load_settings(), vidence.load_settings(home=tmp_path / "other")
    vidence.index(video, ray=cluster, settings=spread)
    vidence.index(video, settings=local)
    first, second = ([VideoIndex(video, s).layers["picture"].read(n) for n in range(2)] for s in (spread, local))
    for a, b in zip(first, second, strict=True):
        assert a.entries == b.entries != []
        assert a.vectors == pytest.approx(b.vectors, abs=1e-2)


@pytest.mark.parametrize(
    ("name", "arguments"), [("OutOfMemoryError", ["full"]), ("NodeDiedError", ["gone"]), ("LocalRayletDiedError", [])]
)
def test_a_failure_of_the_cluster_is_an_error_with_a_remedy(ray, monkeypatch, name, arguments):
    def failing(_):
        raise getattr(ray.exceptions, name)(*arguments)

    monkeypatch.setattr(ray, "is_initialized", lambda: True)
    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "Resources": {"CPU": 2}}])
    monkeypatch.setattr(ray, "remote", lambda _: SimpleNamespace(options=lambda **_: SimpleNamespace(remote=failing)))
    with pytest.raises(vidence.VidenceError, match="Check the"):
        list(Workers(ray="auto").run([int]))


def test_a_missing_token_is_not_taken_for_a_missing_cluster(ray, monkeypatch):
    def refusing(*_, **__):
        raise ray.exceptions.AuthenticationError("No token")

    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr(ray, "init", refusing)
    with pytest.raises(vidence.BadInput, match="No token"):
        list(Workers(ray="auto").run([int]))
