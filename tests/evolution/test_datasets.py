import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidence
from evolution.datasets import load_questions
from evolution.datasets.labels import spans_in
from tests.support import clips
from tests.support.processes import cli

ROW = '{"video": "clip.mp4", "question": "Où est le café ?", "options": ["Ici", "Là"], "answer": "Là"}'


def pairs(spans):
    return [(span.start, span.end) for span in spans]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.jsonl", f"\r\n{ROW}\r\n\r\n"),
        ("q.json", f"[\r\n{ROW}\r\n]"),
        ("q.csv", "video,question,options,answer\r\nclip.mp4,Où est le café ?,Ici | Là,Là\r\n,,,\r\n"),
        ("q.csv", "My questions, week 1\n\nB,A,answer,question,video\nLà,Ici,B,Où est le café ?,clip.mp4\n"),
        ("q.CSV", "sep=;\r\nVideo;Question ;A;B;C;Answer;\r\nclip.mp4;Où est le café ?;Ici;Là;;b;\r\n"),
        ("q.txt", 'video\tquestion\toptions\tanswer\r\n.\\clip.mp4\tOù est le café ?\t"[""Ici"", ""Là""]"\t(B)\r\n'),
    ],
)
def test_a_question_file_reads_the_same_however_it_was_saved(clip, tmp_path, encoding, name, text):
    (tmp_path / name).write_bytes(text.encode(encoding))
    (item,) = load_questions(tmp_path / name).items
    assert (item.video, item.question.text, item.question.options) == (clip, "Où est le café ?", ["Ici", "Là"])
    assert item.truth == "Là"


def test_a_spreadsheet_gives_spans_and_unanswerable_questions(clip, tmp_path):
    (tmp_path / "q.csv").write_text(
        'video;question;answer;spans\nclip.mp4;Who?;Al;"1,5-3; 0:05-0:05"\nclip.mp4;Why?;NULL;'
    )
    first, second = load_questions(tmp_path / "q.csv").items
    assert (pairs(first.spans), first.answerable, second.unanswerable) == ([(1.5, 3), (5, 6)], True, True)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.jsonl", "", "holds no questions"),
        ("q.jsonl", f"{ROW}\n{ROW[:-9]}", "line 2: Invalid JSON"),
        ("q.jsonl", ROW.replace(', "answer": "Là"', ""), "answer: Field required"),
        ("q.jsonl", ROW.replace('"Là"}', "1}"), "none of the options"),
        ("q.jsonl", ROW.replace("}", ', "spans": [[9, 3]]}'), "after the end"),
        ("q.json", f"[\n{ROW},\n\n7]", "line 4, record 2: This is not a JSON object"),
        ("q.csv", 'video,question,answer\nclip.mp4,"Two\nlines",x\nclip.mp4,Who?,', "line 4: The answer is empty"),
        ("q.csv", "video,question,answer\nclip.mp4,Red, or blue?,Red", "line 2: It has more cells"),
        ("q.csv", 'video,question,answer\nclip.mp4,"Who?,Al', "line 2: A quotation mark"),
        ("q.csv", "video,question,A,C,answer\nclip.mp4,Who?,Al,Bo,B", r"columns \(a, c\) have a gap"),
        ("q.xlsx", "PK", "Save the sheet as CSV"),
    ],
)
def test_a_bad_question_file_names_the_line_and_the_cause(clip, tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(vidence.BadInput, match=message):
        load_questions(tmp_path / name)


def test_every_problem_is_reported_at_once(clip, tmp_path):
    good = json.loads(ROW)
    rows = [good | {"id": 1, "answer": "Ailleurs"}, good | {"id": "1"}, good | {"video": "gone.mp4", "question": " "}]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    refused = cli("eval", tmp_path / "q.jsonl", "--out", tmp_path / "run")
    expected = [(1, "none of the options"), (2, "used twice"), (3, "question is empty"), (3, "does not exist")]
    assert refused.returncode == 2
    for line, (number, cause) in zip(refused.stderr.splitlines(), expected, strict=True):
        assert f"line {number}:" in line
        assert cause in line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("None-None", []),
        ("08:17-None", [(497, 498)]),
        ("33:52-33:46", [(2026, 2032)]),
        ("101:21-101:21", [(6081, 6082)]),
    ],
)
def test_odd_spans_still_count(text, expected):
    assert pairs(spans_in(text)) == expected


@given(st.text("0123456789:.,;- None", max_size=20))
def test_any_text_gives_spans_with_length_or_a_clear_error(text):
    try:
        assert all(span.seconds > 0 for span in spans_in(text))
    except vidence.BadInput as error:
        assert "Write" in str(error)


def test_a_split_is_seeded_and_shares_no_video(tmp_path):
    videos = [clips.write(tmp_path / f"{n}.mp4", range(n + 2)) for n in range(6)]
    videos.append(shutil.copy(videos[0], tmp_path / "twin.mp4"))
    rows = [json.loads(ROW) | {"video": video.name, "spans": [[0, 1]], "kind": "k"} for video in videos for _ in "ab"]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def parts(seed, out):
        return [load_questions(s.file).items for s in vidence.split(tmp_path / "q.jsonl", tmp_path / out, seed=seed)]

    for seed in range(4):
        train, gate, test = held = parts(seed, str(seed))
        assert sorted(train + gate + test, key=lambda item: int(item.id)) == load_questions(tmp_path / "q.jsonl").items
        contents = [{item.video.read_bytes() for item in part} for part in held]
        assert sum(map(len, contents)) == 6
    assert parts(0, "again") == parts(0, "0") != parts(1, "1")
    with pytest.raises(vidence.BadInput, match="already there"):
        parts(1, "0")
