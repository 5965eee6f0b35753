import json

import pytest

from tests.support.endpoint import completion, text_of

# Each question says what the scripted inspector does with it.
CASES = [
    ("verify B", "Hail"),
    ("verify A", "Hail"),
    ("guess B", "Hail"),
    ("guess A", "Hail"),
    ("verify A", None),
    ("guess A", None),
]
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


def obedient(request):
    verb, letter = text_of(request).split("Question: ")[1].split()[:2]
    return {"answer": letter, "sufficient": verb == "verify", "confidence": 0.8}


def stepping(request):
    """A planner that submits a later span each turn, and a judge that says yes."""
    text = text_of(request)
    if "A. Yes" in text:
        return "A"
    start = 10 * text.count("\nStep ")
    return {"action": "submit", "spans": [[start, start + 9]], "frames": 1}


@pytest.fixture
def write_questions(talk, tmp_path):
    def write(rows, name="questions.jsonl"):
        usual = {"video": str(talk), "options": ["Fire", "Hail"], "answer": "Hail"}
        (tmp_path / name).write_text("".join(json.dumps(usual | row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture
def questions(write_questions, planner, inspector):
    planner.script, inspector.script = stepping, obedient
    return write_questions(
        {"question": f"{text} {n}", "answer": truth, "spans": [[0, 18]] if truth else None, "kind": text.split()[0]}
        for n, (text, truth) in enumerate(CASES)
    )


@pytest.fixture
def billed(questions, planner, inspector):
    """Both endpoints report their usage."""
    for endpoint, script in ((planner, stepping), (inspector, obedient)):
        endpoint.script = lambda request, script=script: completion(json.dumps(script(request)).strip('"'), usage=USAGE)


@pytest.fixture
def results_in():
    """A run's results without their times, which are all that may differ between equal runs."""

    def untimed(value):
        if isinstance(value, dict):
            return {k: untimed(held) for k, held in value.items() if not k.endswith(("seconds", "saved_money"))}
        return list(map(untimed, value)) if isinstance(value, list) else value

    return lambda folder: [untimed(json.loads(line)) for line in (folder / "results.jsonl").read_text().splitlines()]
