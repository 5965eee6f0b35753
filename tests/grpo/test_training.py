"""Real steps on the default model. It picks one of two spans, and a scripted inspector accepts the late one."""

import json
import subprocess
import sys

import pytest

pytest.importorskip("trl")

import torch
from safetensors.torch import load_file

import vidence
from evolution.agents import Agent
from evolution.datasets import load_questions
from evolution.grpo import student
from evolution.grpo.arguments import for_grpo
from evolution.grpo.plan import MODEL, Course
from evolution.grpo.reward import Reward
from evolution.grpo.trainer import EpisodeTrainer
from evolution.trial import Trial
from graphs.harness import Harness
from tests.support.browser import needs_browser, opened
from tests.support.endpoint import text_of
from vidence_core.models.roles import vision_model
from vidence_core.workers import ALONE

GRAPH = """\
from vidence_core.contract import Choose, Span, Submit, View

from .tools import Tools


class graph:
    async def ainvoke(state, config, context):
        choice = await context.call(Choose(prompt="Where?", choices=["Early", "Late"]))
        start = 30 * choice.probabilities.index(1)
        await context.call(Submit(view=View(spans=[Span(start=start, end=start + 9)], count=1)))
"""


@pytest.fixture
def questions(talk, tmp_path):
    def write(spans=((30, 39),), text="What fell?"):
        row = {"video": str(talk), "question": text, "options": ["Fire", "Hail"], "answer": "Hail", "spans": spans}
        (tmp_path / "train.jsonl").write_text("".join(json.dumps(row | {"id": id_}) + "\n" for id_ in "ab"))
        return tmp_path / "train.jsonl"

    return write


@pytest.fixture
def course(tmp_path, planner, inspector, scripted):
    Harness({"graph.py": GRAPH, "tools.py": Harness.read().files["tools.py"]}).write(tmp_path / "harness")
    planner.script = lambda _: "B"
    inspector.script = lambda r: {"answer": "B", "sufficient": "from 0:30" in text_of(r), "confidence": 0.8}
    return {"harness": tmp_path / "harness", "settings": scripted(), "questions_a_step": 2, "learning_rate": 1e-3}


def accuracy_with(model, questions, course, out):
    settings = vidence.load_settings(planner={"model": str(model)}, inspector=course["settings"].inspector)
    return vidence.evaluate(
        questions, out, harness=course["harness"], settings=settings, support=False
    ).verified_accuracy


@needs_browser
def test_training_teaches_the_planner_and_goes_on_from_its_step(questions, course, inspector, tmp_path):
    file, out, told = questions(), tmp_path / "planner", []
    options = course | {"gamma": 0.5, "warm_up": 0, "frame_price": 0.1}
    first = vidence.train(file, out, steps=2, **options)
    before, _ = load_file(out / "adapter_model.safetensors"), inspector.requests.clear()
    (out / "checkpoints/checkpoint-3").mkdir()  # As a kill leaves one.
    later = vidence.train(file, out, steps=4, tell=told.append, **options)

    assert [line.split(":")[0] for line in told] == ["Step 3 of 4", "Step 4 of 4"]
    assert (later.steps[:2], len(later.steps), len(inspector.requests)) == (first.steps, 4, 2 * 2 * 4)
    assert all(step.reward == pytest.approx(step.verified_accuracy - 0.1) for step in later.steps)
    assert any(
        not torch.equal(before[name], held) for name, held in load_file(out / "adapter_model.safetensors").items()
    )
    assert [accuracy_with(model, file, course, tmp_path / str(n)) for n, model in enumerate((MODEL, out))] == [0, 1]
    with opened(later.report) as page:
        assert page.locator("svg.chart").count() == 3
    assert vidence.train(file, out, steps=4, **options) == later
    with pytest.raises(vidence.BadInput, match="Give --rank 16"):
        vidence.train(file, tmp_path / "further", model=str(out), rank=0, **options)
    with pytest.raises(vidence.BadInput, match=r"other questions or settings \(reward\)"):
        vidence.train(file, out, reward="outcome", **options)


def test_a_model_that_earns_nothing_is_warmed_up_and_no_spans_give_the_outcome_reward(
    questions, course, tmp_path, monkeypatch
):
    monkeypatch.setattr("evolution.grpo.session._WARM_UP_STEPS", 3)
    trained = vidence.train(file := questions(spans=[]), tmp_path / "planner", steps=1, **course)
    assert (trained.warmed_up, trained.reward, trained.gamma) == (True, "outcome", None)
    assert "No question has a labelled span" in trained.caveats[-1]
    assert accuracy_with(tmp_path / "planner/warm", file, course, tmp_path / "warm") == 1


def test_a_step_of_refused_episodes_has_no_reward(questions, course, inspector, tmp_path):
    inspector.script = lambda _: "Nothing that can be used."
    trained = vidence.train(questions(), tmp_path / "planner", steps=1, reward="outcome", warm_up=0, **course)
    assert [(step.step, step.reward) for step in trained.steps] == [(1, None)]


def test_gamma_is_the_starting_planners_mean_strict_iou(questions, course, inspector, tmp_path):
    inspector.script = lambda _: {"answer": "B", "sufficient": True, "confidence": 0.8}
    trained = vidence.train(questions(spans=[(0, 9), (30, 39)]), tmp_path / "planner", steps=1, **course)
    assert (trained.warmed_up, trained.gamma) == (False, pytest.approx(0.5))


class Alternating:
    """A reward. Sampled episodes may all end alike, and equal rewards teach nothing."""

    count = 0

    def of(self, _):
        self.count += 1
        return self.count % 2


def trainer_for(file, settings, tmp_path, reward=None, harness=None, **more):
    course = Course(train=file, out=tmp_path / "out", steps=1, questions_a_step=1, **more)
    model, tokenizer = student.load(MODEL, course.rank, course.seed, settings)
    trial, items = Trial(settings, Agent(harness=harness), support=False), load_questions(file).items
    return EpisodeTrainer(model, tokenizer, for_grpo(course, settings), items, trial, reward or Reward(), ALONE)


def test_the_loss_covers_just_the_planners_tokens_each_scored_as_it_was_sampled(
    questions, course, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        "evolution.grpo.policy.Policy.write.__wrapped__.__kwdefaults__", {"system": "", "max_tokens": 5}
    )
    asking = 'await context.call(Write(system="Be brief.", prompt="Name a colour."))\n        choice ='
    files = Harness.read(course["harness"]).files
    harness = Harness(files | {"graph.py": GRAPH.replace("View\n", "View, Write\n").replace("choice =", asking)}, True)
    settings = course["settings"].model_copy(update={"precision": "float32"})
    trainer, batches = trainer_for(questions(), settings, tmp_path, Alternating(), harness, group=2), []
    loss = trainer.compute_loss
    trainer.compute_loss = lambda model, batch, **more: batches.append(batch) or loss(model, batch, **more)
    trainer.train()

    (batch,), tokenizer, expected = batches, trainer.processing_class, {}
    for episode in trainer.episodes:
        written, chosen = episode.turns
        assert (
            tokenizer.decode(written.reply, skip_special_tokens=True).strip()
            == (episode.result.answer.trace[0].result["text"])
        )
        assert tokenizer.decode(chosen.reply) == "AB"[episode.result.verified]
        with trainer.model.disable_adapter(), torch.no_grad():
            whole = trainer.model(torch.tensor([written.prompt + written.reply])).logits[0].log_softmax(1)
            letters = trainer.model(torch.tensor([chosen.prompt])).logits[0, -1, list(chosen.among)].log_softmax(0)
        own = [whole[len(written.prompt) - 1 + n, token] for n, token in enumerate(written.reply)]
        expected[written.reply + chosen.reply] = list(map(float, [*own, letters[int(episode.result.verified)]]))
    mask = (batch["completion_mask"] * batch["tool_mask"]).bool()
    rows = zip(batch["completion_ids"], batch["ref_per_token_logps"], mask, strict=True)
    carried = {tuple(ids[own].tolist()): scores[own].tolist() for ids, scores, own in rows}
    assert carried == {tokens: pytest.approx(scores, abs=1e-3) for tokens, scores in expected.items()}


def test_a_group_of_equal_rewards_leaves_the_weights_as_they_were(questions, course, inspector, tmp_path):
    inspector.script = lambda _: {"answer": "B", "sufficient": True, "confidence": 0.8}
    trainer = trainer_for(questions(), course["settings"], tmp_path, harness=Harness.read(course["harness"]))
    before = [weight.clone() for weight in trainer.model.parameters() if weight.requires_grad]
    trainer.train()
    assert trainer.earned == [1] * 4
    after = (weight for weight in trainer.model.parameters() if weight.requires_grad)
    assert all(map(torch.equal, before, after, strict=True))


def test_the_real_inspector_stays_frozen_under_the_built_in_harness(questions, tmp_path):
    settings = vidence.load_settings(budget={"looks": 1})
    trainer = trainer_for(questions(text="What was on the shelf?"), settings, tmp_path, Alternating(), group=2)
    inspector, planner = vision_model(settings).model, trainer.model

    def sums(model):
        return [float(weight.detach().double().abs().sum()) for weight in model.parameters()]

    before = sums(inspector), sums(planner)
    trainer.train()
    assert all(episode.result.cost.frames for episode in trainer.episodes)
    assert (sums(inspector) == before[0], sums(planner) == before[1]) == (True, False)


def test_a_model_too_large_is_refused_before_any_work(questions, tmp_path):
    shape = {"hidden_size": 16384, "intermediate_size": 65536, "num_attention_heads": 128, "num_hidden_layers": 400}
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": "llama", "architectures": ["LlamaForCausalLM"]} | shape)
    )
    with pytest.raises(vidence.BadInput, match=r"takes about [\d,]+ GB.*smaller --model"):
        vidence.train(questions(), tmp_path / "out", model=str(tmp_path))
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_is_named(questions, tmp_path):
    hidden = "import runpy, sys; sys.modules['trl'] = None; runpy.run_module('evolution.grpo', run_name='__main__')"
    command = [sys.executable, "-c", hidden, "--train", questions(), "--out", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "extra `train`" in done.stderr) == (2, 1, True)
