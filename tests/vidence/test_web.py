"""`vidence serve`, as a process and in a real browser."""

import json
import os

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support import clips
from tests.support.browser import needs_browser, visited
from tests.support.endpoint import Endpoint
from tests.support.processes import serving

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def served(home, tmp_path_factory):
    root, planner, inspector = tmp_path_factory.mktemp("served"), Endpoint(), Endpoint()
    planner.replies({"action": "submit", "spans": [[4, 7]], "frames": 2})
    inspector.replies({"answer": f"a{MARKUP}", "sufficient": True, "confidence": 0.9})
    clips.write(root / f"{MARKUP}.mp4"), clips.write(root / "old.avi", codec="mpeg4")
    (root / "notes.txt").write_text("private")
    roles = {"VIDENCE_PLANNER": json.dumps(planner.role()), "VIDENCE_INSPECTOR": json.dumps(inspector.role())}
    with serving("vidence", "serve", "--root", root, env=os.environ | roles) as url:
        yield url, root
    planner.close(), inspector.close()


def ask_and_play(page):
    """The number drawn in the frame at which a click on the citation starts the player."""
    expect(page.locator("#status")).to_have_text("Ready for a question.", timeout=180_000)
    page.fill("#question", f"Which q{MARKUP}?")
    page.click("#ask")
    expect(page.locator(".answer")).to_have_text(f"a{MARKUP}", timeout=180_000)
    assert [page.locator(f"#marks .{kind}").count() for kind in ("look", "cited")] == [1, 1]
    page.evaluate("player.addEventListener('playing', () => { player.pause(); player.dataset.began = 1 })")
    page.click(".citation")
    page.wait_for_selector("video[data-began]")
    return page.evaluate("""() => {
        const drawn = new OffscreenCanvas(100, 8).getContext("2d", { willReadFrequently: true });
        drawn.drawImage(player, 0, 0, 100, 8);
        const lit = (bit) => drawn.getImageData(10 * bit + 5, 1, 1, 1).data[0] > 128;
        return [...Array(10).keys()].filter(lit).reduce((sum, bit) => sum + 2 ** bit, 0);
    }""")


@needs_browser
@pytest.mark.parametrize("name", [f"{MARKUP}.mp4", "old.avi"])
def test_a_citation_plays_from_its_start_and_all_text_stays_text(served, name):
    url, root = served
    with visited(url) as page:
        page.select_option("#videos", str(root / name))
        assert 40 <= ask_and_play(page) <= 44
        assert all(text in page.inner_text("article") for text in (f"q{MARKUP}", name))
        assert page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)") == [320, 320]


@needs_browser
def test_a_dropped_video_is_indexed_and_played(served, tmp_path):
    data = list(clips.write(tmp_path / "new.mkv", options={"crf": "30"}).read_bytes())
    with visited(served[0]) as page:
        page.evaluate(
            """(data) => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([new Uint8Array(data)], "../new.mkv"));
                document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
            }""",
            data,
        )
        assert 40 <= ask_and_play(page) <= 44


def test_other_origins_and_names_get_nothing(served):
    url = f"{served[0]}/api/videos"
    foreign = [{"Origin": "http://pages.example"}, {"Host": "pages.example"}, {"Sec-Fetch-Site": "same-site"}]
    assert [httpx2.get(url, headers=headers).status_code for headers in [{}, *foreign]] == [200, 403, 403, 403]


def test_only_videos_under_the_roots_are_read(served, clip, home):
    url, root = served
    (root / "link.mp4").symlink_to(clip)
    for route in ("facts", "media", "excerpt", "frame"):
        for video in (clip, root / "link.mp4", root / "notes.txt"):
            assert httpx2.get(f"{url}/api/{route}", params={"video": str(video)}).status_code == 400
    assert "outside the allowed" in httpx2.post(f"{url}/api/ask", json={"video": str(clip), "question": "What?"}).text
    assert "link.mp4" not in httpx2.get(f"{url}/api/videos").text
    refused = httpx2.post(f"{url}/api/upload", params={"name": "notes.mp4"}, content=b"no video")
    assert (refused.status_code, refused.text.split(",")[0]) == (400, "notes.mp4 is not a video")
    assert not list(home.glob("cache/videos/*/notes.mp4"))
