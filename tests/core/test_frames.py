"""Both decoders, on files of each awkward kind with the frame's number drawn in."""

import bisect
import importlib.util
import threading
from fractions import Fraction
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

import vidence
from tests.support import clips
from tests.support.clips import MARK, mark_in, number_in
from vidence_core.media.frames import frames_at
from vidence_core.models.ocr import Rapid

STEADY = [n / 10 for n in range(80)]
UNSTEADY = [round(float(time), 3) for time in np.cumsum([0, *[0.04, 0.04, 0.5, 0.1] * 12])]
LONG_GOP = {"bf": "3", "g": "300", "sc_threshold": "0", "b_strategy": "0"}
KINDS = {
    "b-frames.mp4": {"options": LONG_GOP},
    "short-gop.mkv": {"options": {"g": "7"}},
    "open-gop.mp4": {"options": {"x264-params": "open-gop=1:keyint=12:min-keyint=12:scenecut=0:bframes=3:b-adapt=0"}},
    "variable.mp4": {"times": UNSTEADY, "options": LONG_GOP},
    "late-start.ts": {"start": 100, "options": {"g": "15"}},
    "late-start.mp4": {"start": 10},
    "hevc-10bit.mp4": {"codec": "libx265", "format": "yuv420p10le", "options": {"x265-params": "log-level=none"}},
    "vp8.webm": {"codec": "libvpx"},
    "mpeg4.avi": {"codec": "mpeg4"},
    "50% of: видео 视频.mp4": {},
}
no_decord = pytest.mark.skipif(not importlib.util.find_spec("decord"), reason="needs the extra `decord`")


@pytest.fixture(params=["pyav", pytest.param("decord", marks=no_decord)])
def frames(request):
    settings = vidence.load_settings(decoder=request.param)
    return lambda *arguments, **options: vidence.frames(*arguments, settings=settings, **options)


def close(colour, expected, within=8):
    return np.abs(np.subtract(colour, expected)).max() <= within


@pytest.mark.parametrize("name", KINDS)
def test_a_time_gives_the_frame_on_screen_then(frames, tmp_path, name, request):
    video, starts = clips.write(tmp_path / name, **KINDS[name]), KINDS[name].get("times", STEADY)
    if request.node.callspec.params["frames"] == "decord" and video.suffix == ".ts":
        with pytest.raises(vidence.BadInput, match="Set decoder to pyav"):
            frames(video, 1)
        return
    times = [5.55, 0, 0.05, 1.1, 1.19, 1.2, 2.35, 7.9, 3.0, 5.55]
    expected = [bisect.bisect_right(starts, time) - 1 for time in times]
    for taken in (frames(video, times), [frames(video, time)[0] for time in times]):
        assert [number_in(frame.image) for frame in taken] == expected
        assert [frame.time for frame in taken] == pytest.approx([starts[n] for n in expected], abs=0.002)


def test_fast_mode_gives_keyframes_with_their_true_times(frames, tmp_path):
    video = clips.write(tmp_path / "a.mp4", options={"g": "20", "sc_threshold": "0"})
    taken = frames(video, [1.5, 2.0, 7.5], fast=True)
    assert [(frame.time, number_in(frame.image)) for frame in taken] == [(0, 0), (2, 20), (6, 60)]


def test_a_count_is_spread_evenly(frames, clip):
    assert [frame.time for frame in frames(clip, start="0:02", end=6, count=4)] == [2.5, 3.5, 4.5, 5.5]


def test_a_crop_comes_before_the_size_limit(frames, clip):
    (frame,) = frames(clip, 1, crop="0,0.5,0.5,1", size=80)
    assert frame.image.size == (80, 60)
    assert close(frame.image.getpixel((70, 8)), MARK)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_phone_footage_is_upright(frames, tmp_path, turns):
    video = clips.write(
        tmp_path / "a.mp4",
        draw=lambda n: np.rot90(clips.numbered(n), -turns),
        setup=lambda stream: stream.set_display_rotation(90 * turns),
    )
    (frame,) = frames(video, 3.7)
    assert (frame.image.size, number_in(frame.image)) == ((320, 240), 37)
    assert (vidence.probe(video).width, vidence.probe(video).height) == (320, 240)


def test_wide_pixels_are_shown_wide(frames, tmp_path):
    def wide(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    assert frames(clips.write(tmp_path / "a.mp4", setup=wide), 1)[0].image.size == (640, 240)


def tagged(**tags):
    return lambda stream: [setattr(stream.codec_context, name, value) for name, value in tags.items()]


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("space", "tag"), [(Colorspace.ITU601, 6), (Colorspace.ITU709, 1)])
def test_colours_follow_the_files_matrix_and_range(frames, tmp_path, space, tag, full):
    levels = ColorRange.JPEG if full else ColorRange.MPEG
    setup = tagged(colorspace=tag, color_range=levels)
    video = clips.write(tmp_path / "a.mp4", setup=setup, dst_colorspace=space, dst_color_range=levels)
    assert close(mark_in(frames(video, 1)[0].image), MARK, within=5)


def test_hdr_is_mapped_to_ordinary_colours(frames, tmp_path):
    # In PQ with BT.2020 primaries, these codes are a saturated red. Shown unmapped, they are a dull brown.
    video = clips.write(
        tmp_path / "a.mp4",
        [0, 0.1],
        draw=lambda _: np.full((240, 320, 3), (135, 85, 60), np.uint8),
        setup=tagged(color_trc=ColorTrc.SMPTE2084, color_primaries=ColorPrimaries.BT2020, colorspace=9),
        format="yuv420p10le",
        dst_colorspace=Colorspace.BT2020,
    )
    red, green, blue = mark_in(frames(video, 0)[0].image)
    assert red > 180
    assert max(green, blue) < 80


def test_a_recording_that_was_cut_off_gives_what_it_has_and_says_where_it_stops(tmp_path):
    video = clips.write(tmp_path / "a.mkv", [n / 10 for n in range(600)], options={"g": "10"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    facts = vidence.probe(video)
    assert 20 < facts.duration < 40
    assert "stops at 0:" in facts.note
    assert number_in(vidence.frames(video, 15)[0].image) == 150


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": 9}, "past the end"),
        ({"at": "soon"}, "not a time"),
        ({"at": -1}, "not a time"),
        ({"start": 5, "end": 2}, "after the end"),
        ({"count": 0}, "1 to 2048"),
        ({"count": 10**9}, "1 to 2048"),
        ({"at": 1, "count": 2}, "one or the other"),
        ({"crop": "1,1,0,0"}, "not a crop"),
        ({"size": 0}, "too small"),
    ],
)
def test_a_bad_request_names_its_cause(clip, arguments, message):
    with pytest.raises(vidence.BadInput, match=message):
        vidence.frames(clip, **arguments)


def test_a_strip_too_thin_for_the_text_reader_has_no_text():
    engine, strip = Rapid(), np.zeros((24, 3800, 3), np.uint8)
    assert (engine.find(strip), engine.read(strip)) == ([], ("", 0.0))


@pytest.mark.parametrize("failures", [2, 99])
def test_a_stream_is_fetched_whole_or_not_at_all(tmp_path, failures):
    pytest.importorskip("yt_dlp")
    left = [503] * failures

    class Unsteady(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_error(left.pop()) if self.path == "/1.ts" and left else super().do_GET()

    for n in range(3):
        clips.write(tmp_path / f"{n}.ts", STEADY[:10], start=n + 1)
    pieces = "".join(f"#EXTINF:1,\n{n}.ts\n" for n in range(3))
    (tmp_path / "talk.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{pieces}#EXT-X-ENDLIST\n")
    with HTTPServer(("127.0.0.1", 0), partial(Unsteady, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}/talk.m3u8"
        try:
            if failures > 10:
                with pytest.raises(vidence.VidenceError, match="503"):
                    vidence.download(url)
            else:
                (frame,) = frames_at(vidence.probe(vidence.download(url)), [1.55])
                assert number_in(frame.image) == 5
        finally:
            site.shutdown()
