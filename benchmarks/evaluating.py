"""How evaluation scales and holds up against a scripted endpoint, and how the embedded judge errs.

python benchmarks/evaluating.py endpoint QUESTIONS
python benchmarks/evaluating.py judge QUESTIONS...
python benchmarks/evaluating.py support RUN
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

import vidence
from evolution.datasets import load_questions
from evolution.journal import Journal
from evolution.judge import Judge

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.endpoint import Endpoint, images_in, text_of
from tests.support.flaky import TIMEOUT, flaky

app = typer.Typer()


def scripted(request: dict, searching: bool = True) -> object:
    """Searches for the question or reads the transcript, submits what came first, and accepts it."""
    text = text_of(request)
    if images_in(request):
        return {"answer": "A", "sufficient": True, "confidence": 0.9}
    if "A. Yes" in text:
        return "A"
    if "\nStep 1" not in text:
        search = {"action": "retrieve", "queries": [text.split("Question: ")[1].split("\n")[0]]}
        return search if searching else {"action": "transcript", "span": [0, 240]}
    first = re.search(r"^([\d.]+)-([\d.]+)", text.split("\nStep 1")[1], re.MULTILINE)
    return {"action": "submit", "spans": [first.groups()], "frames": 4}


@app.command()
def endpoint(questions: Path, few: int = 6, many: int = 96) -> None:
    """One worker against 16 at 1 s a call, and a clean run against one with 30% of calls failing. Nothing is cached."""
    server = Endpoint()

    def run(script: Callable, workers: int, limit: int, timeout: float = 60) -> tuple[float, list[object]]:
        server.script, role = script, server.role(retries=6, timeout=timeout)
        settings = vidence.load_settings(planner=role, inspector=role, cache=False)
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            vidence.evaluate(questions, out, workers=workers, limit=limit, settings=settings)
            seconds, results = time.perf_counter() - began, Journal(Path(out)).results.values()
        kept = [(r.id, r.reply, r.supported, r.cost.frames, r.cost.calls, r.answer.evidence) for r in results]
        return seconds / len(kept), kept

    run(scripted, 1, 2)  # Loads the search models.
    for searching in (True, False):
        script = partial(scripted, searching=searching)
        slow = partial(lambda script, request: time.sleep(1) or script(request), script)
        (one, _), (sixteen, clean) = run(slow, 1, few), run(slow, 16, many)
        print(f"Searching: {searching}. A question takes {one:.2f} s alone and {sixteen:.3f} s among 16 workers.")
    server.requests.clear()
    _, spoilt = run(flaky(script, 0.3, faults := []), 16, many, TIMEOUT)
    same = sum(a == b for a, b in zip(clean, spoilt, strict=True))
    print(f"With {len(faults)} of {len(server.requests)} calls spoilt, {same} of {len(clean)} results are the same.")


@app.command()
def judge(questions: list[Path], every: int = 2) -> None:
    """How often it accepts a wrong option, and the true one inside a sentence."""
    asked = Judge(vidence.load_settings())
    items = [item for file in questions for item in load_questions(file).items if item.truth][::every]
    wrong = [(item, option) for item in items for option in item.question.options if option != item.truth]
    reworded = [(item, f"I would say {item.truth.lower()}, from what is shown") for item in items]
    for name, pairs in (("wrong options", wrong), ("true answers inside a sentence", reworded)):
        accepted = [(item.truth, given) for item, given in pairs if asked.agrees(item.question.text, item.truth, given)]
        print(f"Accepted {len(accepted)} of {len(pairs)} {name}", json.dumps(accepted[:5]))


@app.command()
def support(run: Path) -> None:
    """How often it finds a run's right answers supported, and a wrong option put in their place."""
    asked, results = Judge(vidence.load_settings()), Journal(run).results.values()
    right = [result.answer for result in results if result.correct]
    wrong = [
        # As a guess, the wrong option is not also the inspector's own output.
        a.model_copy(update={"status": "not_found", "answer": next(o for o in a.options if o != a.given)})
        for a in right
    ]
    guessed = [answer.model_copy(update={"status": "not_found"}) for answer in right]
    for name, answers in (("right answers, without the verdict", guessed), ("wrong ones", wrong)):
        print(f"Supported {sum(bool(asked.supports(answer)) for answer in answers)} of {len(answers)} {name}")


if __name__ == "__main__":
    app()
