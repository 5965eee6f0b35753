import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidence
from vidence_core.media.cues import parse, plain_lines
from vidence_core.spans import clock


def srt(*texts):
    cues = (f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n" for n, text in enumerate(texts))
    return "\n".join(cues)


def said(video, **settings):
    return [line.text for line in vidence.transcript(video, settings=vidence.load_settings(**settings))]


WESTERN = ["Où est passé le café de la gare ?", "Il a fermé l'été dernier, après Noël.", "Ça m'étonne beaucoup."]
CYRILLIC = ["Где находится старый маяк?", "Он стоит на скале у самого моря.", "Спасибо большое за помощь."]
CHINESE = ["请问旧灯塔在哪里？", "它就在海边的悬崖上，已经有一百多年的历史了。", "非常感谢你的帮助。"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("texts", "encoding"),
    [(WESTERN, "utf-8-sig"), (WESTERN, "cp1252"), (CYRILLIC, "cp1251"), (CYRILLIC, "utf-16"), (CHINESE, "gbk")],
)
def test_subtitles_read_the_same_however_they_were_saved(clip, texts, encoding, line_end):
    clip.with_suffix(".srt").write_bytes(srt(*texts).replace("\n", line_end).encode(encoding))
    assert said(clip) == texts


def test_the_wanted_language_is_picked_and_another_videos_file_is_not(clip):
    for name, text in [("clip.de.srt", "Hallo"), ("clip.en.srt", "Hello"), ("clip2.srt", "Other")]:
        clip.with_name(name).write_text(srt(text))
    assert (said(clip), said(clip, language="de"), said(clip, subtitles=False)) == (["Hello"], ["Hallo"], [])


def test_rolling_captions_have_no_repeats(clip):
    clip.with_suffix(".en.vtt").write_text(
        "WEBVTT\n\n00:00.000 --> 00:01.990\n \nwe<00:00:00.500><c> begin</c>\n\n"
        "00:01.990 --> 00:02.000\nwe begin\n \n\n"
        "00:02.000 --> 00:03.990\nwe begin\nwith<00:00:02.500><c> roofs</c>\n\n"
        "00:03.990 --> 00:04.000\nwith roofs\n \n\n"
        "00:04.000 --> 00:06.000\nwith roofs\nand stairs\n"
    )
    assert said(clip) == ["we begin", "with roofs", "and stairs"]


def test_something_said_twice_stays_twice(clip):
    clip.with_suffix(".srt").write_text(srt("No.", "No.", "42", "x < 3 and <i>y</i> > 2"))
    assert said(clip) == ["No.", "No.", "42", "x < 3 and y > 2"]


@pytest.mark.parametrize("form", ["<v {}>{}</v>", "<v\xa0{}>{}", "{}: {}"])
def test_speakers_are_set_apart(clip, form):
    turns = [("Chair", "Shall we start?"), ("Treasurer", "Yes: the budget first.")]
    clip.with_suffix(".vtt").write_text("WEBVTT\n\n" + srt(*(form.format(*turn) for turn in turns)).replace(",", "."))
    assert [(line.speaker, line.text) for line in vidence.transcript(clip)] == turns


def test_ass_loses_its_markup_and_comments(clip):
    clip.with_suffix(".ass").write_text(
        "[Script Info]\n[V4+ Styles]\n[Events]\nComment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,unsaid\n"
        "Dialogue: 0,0:00:01.50,0:00:03.00,Default,,0,0,0,,{\\i1}Well,{\\i0}\\Nhello\n"
    )
    assert [(line.start, line.end, line.text) for line in vidence.transcript(clip)] == [(1.5, 3, "Well, hello")]


def test_ass_columns_follow_the_format_line(clip):
    clip.with_suffix(".ass").write_text(
        "[Events]\nFormat: Start, End, Name, Text\nDialogue: 0:00:01.00,0:00:02:50,Host,Yes, do."
    )
    assert [(line.end, line.speaker, line.text) for line in vidence.transcript(clip)] == [(2.5, "Host", "Yes, do.")]


def with_embedded(clip, tmp_path, *texts):
    (tmp_path / "cues.srt").write_text(srt(*texts))
    with av.open(clip) as picture, av.open(tmp_path / "cues.srt") as cues, av.open(tmp_path / "both.mkv", "w") as both:
        streams = [both.add_stream_from_template(source.streams[0]) for source in (picture, cues)]
        for source, stream in zip((picture, cues), streams, strict=True):
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = stream
                both.mux(packet)
    return tmp_path / "both.mkv"


def test_embedded_subtitles_are_read(clip, tmp_path):
    video = with_embedded(clip, tmp_path, "One", "Two")
    assert [(line.start, line.text) for line in vidence.transcript(video)] == [(0, "One"), (1, "Two")]


def test_an_embedded_track_that_is_not_utf_8_is_passed_over(clip, tmp_path):
    video = with_embedded(clip, tmp_path, "One", "Two coffees")
    video.write_bytes(video.read_bytes().replace(b"coffees", "caf\xe9s !".encode("latin-1")))
    assert said(video) == []


def test_a_file_with_no_cues_is_an_error_that_names_it(clip):
    clip.with_suffix(".srt").write_text("<html>Not found</html>")
    with pytest.raises(vidence.BadInput, match=r"clip\.srt holds no timed cues"):
        said(clip)


@given(st.lists(st.from_regex(r"[a-z0-9]{1,8}( [a-z0-9]{1,8}){0,3}", fullmatch=True), max_size=8), st.booleans())
def test_cues_survive_a_round_trip_with_or_without_numbers(texts, numbered):
    blocks = (f"{n}\n" * numbered + f"{clock(70 * n)} --> {clock(70 * n + 2)}\n{t}\n" for n, t in enumerate(texts))
    lines = plain_lines(parse("\n".join(blocks)))
    assert [(line.start, line.text) for line in lines] == [(70 * n, text) for n, text in enumerate(texts)]
