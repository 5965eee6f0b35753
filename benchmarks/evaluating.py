"""How evaluation scales and holds up against a scripted endpoint, and how the embedded judge errs.

python benchmarks/evaluating.py endpoint QUESTIONS
python benchmarks/evaluating.py judge QUESTIONS...
"""

import json
import sys
import tempfile
import time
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


def scripted(request: dict) -> object:
    """Searches for the question, submits the first hit, and accepts it."""
    text = text_of(request)
    if images_in(request):
        return {"answer": "A", "sufficient": True, "confidence": 0.9}
    if "A. Yes" in text:
        return "A"
    if "\nStep 1" not in text:
        return {"action": "retrieve", "queries": [text.split("Question: ")[1].split("\n")[0]]}
    first_hit = text.split("\nStep 1")[1].split("\n")[1].split()[0]
    return {"action": "submit", "spans": [[float(end) for end in first_hit.split("-")]], "frames": 4}


@app.command()
def endpoint(questions: Path, few: int = 12, many: int = 128) -> None:
    """One worker against 16 at 1 s a call, and a clean run against one with 30% of calls failing. Nothing is cached."""
    server = Endpoint()
    role = server.role(retries=6, timeout=TIMEOUT * 2)
    settings = vidence.load_settings(planner=role, inspector=role, cache=False)

    def run(workers: int, limit: int) -> tuple[float, list[object]]:
        with tempfile.TemporaryDirectory() as out:
            began = time.perf_counter()
            vidence.evaluate(questions, out, workers=workers, limit=limit, settings=settings)
            seconds, results = time.perf_counter() - began, Journal(Path(out)).results.values()
        kept = [(r.id, r.reply, r.supported, r.cost.frames, r.cost.calls, r.answer.evidence) for r in results]
        return seconds / len(kept), kept

    server.script = scripted
    run(1, 2)  # Loads the search models.
    server.script = lambda request: time.sleep(1) or scripted(request)
    (one, _), (sixteen, clean) = run(1, few), run(16, many)
    print(f"Seconds a question: {one:.2f} with one worker and {sixteen:.3f} with 16, which is {one / sixteen:.1f}x")
    server.requests.clear()
    settings = vidence.load_settings(**dict.fromkeys(("planner", "inspector"), role | {"timeout": TIMEOUT}), cache=False)
    server.script = flaky(scripted, 0.3, faults := [])
    same = sum(a == b for a, b in zip(clean, run(16, many)[1], strict=True))
    print(f"With {len(faults)} of {len(server.requests)} calls spoilt, {same} of {len(clean)} results are the same")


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


if __name__ == "__main__":
    app()
