import json

import pytest

import vidence
from evolution.datasets import load_questions
from tests.support.endpoint import text_of

# Each question says what the scripted inspector does with it.
CASES = [
    ("verify B", "Hail"),
    ("verify A", "Hail"),
    ("guess B", "Hail"),
    ("guess A", "Hail"),
    ("verify A", None),
    ("guess A", None),
]


@pytest.fixture
def questions(talk, tmp_path, planner, inspector):
    def judge(request):
        verb, letter = text_of(request).split("Question: ")[1].split()[:2]
        return {"answer": letter, "sufficient": verb == "verify", "confidence": 0.8}

    planner.replies({"action": "submit", "spans": [[0, 9]], "frames": 1})
    inspector.script = judge
    rows = [
        {"video": str(talk), "question": text, "options": ["Fire", "Hail"], "answer": truth} for text, truth in CASES
    ]
    path = tmp_path / "questions.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_the_figures_match_a_count_by_hand(questions, scripted, tmp_path):
    summary = vidence.evaluate(questions, tmp_path / "run", settings=scripted())
    assert (summary.questions, summary.accuracy, summary.verified_accuracy) == (6, 2 / 4, 1 / 4)
    assert (summary.precision, summary.abstention, summary.mean_frames) == (1 / 3, 1 / 2, 2)
    assert json.loads((tmp_path / "run/summary.json").read_text()) == summary.model_dump(mode="json")


def test_a_run_that_was_cut_off_goes_on_and_counts_nothing_twice(questions, scripted, tmp_path, inspector):
    vidence.evaluate(questions, tmp_path / "run", limit=2, settings=scripted())
    results = tmp_path / "run/results.jsonl"
    results.write_bytes(results.read_bytes() + b'{"id": "3", "ki')
    assert vidence.evaluate(questions, tmp_path / "run", settings=scripted()).questions == 6
    assert [json.loads(line)["id"] for line in results.read_text().splitlines()] == list("123456")
    assert len(inspector.requests) == 12


def test_a_run_refuses_to_go_on_under_other_settings(questions, scripted, tmp_path):
    vidence.evaluate(questions, tmp_path / "run", limit=1, settings=scripted())
    with pytest.raises(vidence.BadInput, match="other questions or settings"):
        vidence.evaluate(questions, tmp_path / "run", settings=scripted(budget={"looks": 1}))


def test_an_outage_is_not_scored(questions, scripted, tmp_path, inspector):
    inspector.replies(503)
    with pytest.raises(vidence.ModelError):
        vidence.evaluate(questions, tmp_path / "run", settings=scripted())
    assert (tmp_path / "run/results.jsonl").read_text() == ""


ROW = '{"video": "a.mp4", "question": "Où est le café ?", "options": ["Ici", "Là"], "answer": "Là"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_question_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "q.jsonl").write_bytes(f"\r\n{ROW}\r\n\r\n".encode(encoding))
    (item,) = load_questions(tmp_path / "q.jsonl")
    assert (item.video, item.question.text, item.truth) == (tmp_path / "a.mp4", "Où est le café ?", "Là")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no questions"),
        (f"{ROW}\n{ROW[:-9]}", "line 2: Invalid JSON"),
        (ROW.replace('"answer": "Là"', '"answer": "Ailleurs"'), "none of the options"),
        (ROW.replace(', "answer": "Là"', ""), "answer: Field required"),
        (ROW.replace("}", ', "spans": [[9, 3]]}'), "after the end"),
        (ROW.replace("{", '{"id": 1, ') + "\n" + ROW.replace("{", '{"id": "1", '), "used twice"),
    ],
)
def test_a_bad_question_file_names_the_line_and_the_cause(tmp_path, text, message):
    (tmp_path / "q.jsonl").write_text(text, "utf-8")
    with pytest.raises(vidence.BadInput, match=message):
        load_questions(tmp_path / "q.jsonl")
