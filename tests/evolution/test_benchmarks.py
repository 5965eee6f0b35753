"""The benchmarks' formats: made-up records in each, and the published excerpts where they are at hand."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest

import vidence
from evolution.datasets import Source, load_questions
from evolution.datasets.benchmarks import benchmark_of
from evolution.datasets.records import rows_of
from evolution.datasets.shelf import Shelf

EXCERPTS = Path(__file__).parents[3] / "shared/samples/benchmarks"
FIVE = ["Red", "Blue", "Green", "Grey", "Pink"]
LVBENCH = {"uid": "1", "question": "Which?\n(A) Red\n(B) Blue", "answer": "B", "question_type": ["k", "l"]}
LONG = {"id": "1", "question": "Which?", "video_path": "v.mp4", "subtitle_path": "v_en.json", "duration_group": 600}
LONG |= {"question_category": "k", "starting_timestamp_for_subtitles": 60}
MLVU = {
    "video": "v.mp4",
    "duration": 8,
    "question": "Which?",
    "candidates": FIVE,
    "answer": "Blue",
    "question_type": "k",
}
MME = {"videoID": "v", "question_id": "1", "question": "Which?", "options": ["A. Red", "B. Blue"], "answer": "B"}
MME |= {"video_id": "001", "task_type": "k", "duration": "long"}
CG = {"qid": 1, "video_uid": "v", "question": "Which?", "choices": ["Red", "Red", "Blue"], "right_answer": "C"}
CG |= {"clue_intervals": [[2, 4]], "sub_category": "k", "domain": "d"}
FILES = {
    "LVBench": {
        "a.jsonl": {"key": "v", "type": "tv", "video_info": {}, "qa": [LVBENCH | {"time_reference": "00:04-00:02"}]}
    },
    "MLVU": {"1_k.json": [MLVU]},
    "LongVideoBench": {"a.json": [LONG | {"candidates": FIVE, "correct_choice": 1}]},
    "Video-MME": {"a.parquet": [MME]},
    "EgoSchema": {
        "questions.json": [{"q_uid": "v", "question": "Which?"} | {f"option {n}": o for n, o in enumerate(FIVE)}],
        "subset_answers.json": {"v": 1},
    },
    "CG-Bench": {"a.json": [CG]},
    "NExT-GQA": {
        "val.csv": f"video_id,question,answer,qid,type,a0,a1,a2,a3,a4\nv,Which?,Blue,3,k,{','.join(FIVE)}",
        "gsub_val.json": {"v": {"location": {"3": [[2, 4]]}}},
    },
}


@pytest.fixture
def laid_out(clip, tmp_path):
    """Annotations in one folder, and the video deep in another."""
    (tmp_path / "videos/0063").mkdir(parents=True)
    (tmp_path / "labels").mkdir()
    shutil.move(clip, tmp_path / "videos/0063/v.MP4")

    def write(files):
        for name, held in files.items():
            if name.endswith(".parquet"):
                pyarrow.parquet.write_table(pyarrow.Table.from_pylist(held), tmp_path / "labels" / name)
            else:
                (tmp_path / "labels" / name).write_text(held if isinstance(held, str) else json.dumps(held))
        return tmp_path / "labels" / next(iter(files))

    return write


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_true_option_and_the_video(laid_out, name):
    questions = load_questions(laid_out(FILES[name]))
    (item,) = questions.items
    assert (questions.format, item.question.text, item.question.options[:2]) == (name, "Which?", ["Red", "Blue"])
    assert (item.truth, item.video.name) == ("Blue", "v.MP4")
    assert [(s.start, s.end) for s in item.spans] == ([(2, 4)] if name in ("LVBench", "CG-Bench", "NExT-GQA") else [])


def test_charades_is_a_grounding_task(laid_out):
    questions = load_questions(laid_out({"a.txt": "v 2.0 4.5##a door opens.\nv 2.0 4.5##it opens.\n"}))
    assert (questions.headline, [item.spans[0].end for item in questions.items]) == ("mean_iou", [4.5, 4.5])


def test_a_folder_of_mlvu_tasks_is_scored_by_task(laid_out):
    folder = laid_out({"1_k.json": [MLVU, MLVU], "2_l.json": [MLVU | {"question_type": "l"}]}).parent
    questions = load_questions(folder)
    assert (questions.headline, [item.id for item in questions.items]) == ("kind_accuracy", ["1_k-1", "1_k-2", "2_l-1"])


def test_a_subset_is_chosen_before_its_videos_are_needed(laid_out):
    file = laid_out({"a.json": [MME, MME | {"question_id": "2", "videoID": "gone", "duration": "short"}]})
    assert [item.id for item in load_questions(Source(file, subsets=["long"])).items] == ["1"]
    with pytest.raises(vidence.BadInput, match="subsets are: k, long, short"):
        load_questions(Source(file, subsets=["medium"]))


@pytest.mark.parametrize(
    "cue", [{"start": "00:01:02.000", "end": "00:01:04.000", "line": "Hi"}, {"timestamp": [62, 64], "text": " Hi"}]
)
def test_longvideobenchs_subtitles_are_moved_to_the_videos_clock(laid_out, cue):
    (item,) = load_questions(laid_out(FILES["LongVideoBench"] | {"v_en.json": [cue]})).items

    def heard(**settings):
        index = item.index(vidence.load_settings(**settings))
        return [(line.start, line.end, line.text) for line in index.transcript(index.facts.span())]

    assert (heard(), heard(subtitles=False)) == ([(2, 4, "Hi")], [])


@pytest.mark.skipif(not EXCERPTS.exists(), reason="The published excerpts are not at hand.")
@pytest.mark.parametrize(
    ("file", "name", "truth"),
    [
        ("lvbench/test.jsonl", "LVBench", "1633"),
        ("lvbench/video_info.meta.jsonl", "LVBench", "1633"),
        ("mlvu/1_plotQA.json", "MLVU", "Yellow"),
        ("longvideobench/lvb_val.json", "LongVideoBench", "run away countless"),
        ("longvideobench/test-00000-of-00001.parquet", "LongVideoBench", None),
        ("videomme/videomme.json", "Video-MME", "Berries."),
        ("videomme/test-00000-of-00001.parquet", "Video-MME", "①③②."),
        ("egoschema/questions.json", "EgoSchema", None),
        ("cgbench/cgbench_mini.json", "CG-Bench", "White"),
        ("nextgqa/val.csv", "NExT-GQA", "unwrap it"),
        ("charades_sta/charades_sta_test.txt", "Charades-STA", None),
    ],
)
def test_the_published_excerpts_load(file, name, truth):
    rows = rows_of(EXCERPTS / file)
    benchmark = benchmark_of(rows[0])
    items = [item for row in rows for item in benchmark.items(row, Shelf(row.file.parent, None))]
    assert (benchmark.name, len({item.id for item in items})) == (name, len(rows))
    assert items[0].truth.startswith(truth) if truth else items[0].task != "answer"
