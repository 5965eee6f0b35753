"""The real embedded models, on the demo talk."""

import asyncio

import pytest

import vidence
from vidence_core.demo.script import QUESTIONS, SCENE_SECONDS

SCENES = [3, 5, 7, None]


@pytest.mark.parametrize(("asked", "scene"), list(zip(QUESTIONS, SCENES, strict=True)))
def test_the_embedded_models_answer_from_the_right_scene_or_abstain(talk, asked, scene):
    text, options, truth = asked
    answer = asyncio.run(vidence.ask_async(talk, text, options))
    assert answer.status == ("verified" if truth else "not_found")
    if truth:
        assert truth.casefold() in answer.answer.casefold()
        assert {time // SCENE_SECONDS for citation in answer.evidence for time in citation.frames} == {scene}
    assert answer.cost.frames <= 8
