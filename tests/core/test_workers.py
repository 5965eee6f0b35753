"""Ray's failures, with no cluster."""

from types import SimpleNamespace

import pytest

from vidence_core.errors import BadInput, VidenceError
from vidence_core.workers import Workers

ray = pytest.importorskip("ray")


@pytest.mark.parametrize(
    "error",
    [
        ray.exceptions.OutOfMemoryError("full"),
        ray.exceptions.NodeDiedError("gone"),
        ray.exceptions.LocalRayletDiedError(),
    ],
)
def test_a_failure_of_the_cluster_is_an_error_with_a_remedy(monkeypatch, error):
    def failing(_):
        raise error

    monkeypatch.setattr(ray, "is_initialized", lambda: True)
    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "Resources": {"CPU": 2}}])
    monkeypatch.setattr(ray, "remote", lambda _: SimpleNamespace(options=lambda **_: SimpleNamespace(remote=failing)))
    with pytest.raises(VidenceError, match="Check the"):
        list(Workers(ray="auto").run([int]))


def test_a_missing_token_is_not_taken_for_a_missing_cluster(monkeypatch):
    def refusing(*_, **__):
        raise ray.exceptions.AuthenticationError("No token")

    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr(ray, "init", refusing)
    with pytest.raises(BadInput, match="No token"):
        list(Workers(ray="auto").run([int]))
