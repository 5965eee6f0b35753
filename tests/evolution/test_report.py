import pytest

import vidence
from tests.support.browser import needs_browser, opened

MARKUP = "<img src=x onerror=alert(1)></summary><b id=injected>"


@needs_browser
def test_the_report_shows_each_questions_spans_frames_and_trace(questions, write_questions, scripted, talk, tmp_path):
    file = write_questions([{"question": f"guess B {MARKUP}", "spans": [[45, 60]], "kind": MARKUP, "id": MARKUP}])
    vidence.evaluate(file, tmp_path / "run", settings=scripted())
    with opened(tmp_path / "run/report.html") as page:
        assert "Accuracy: 100% (21 to 100)" in page.inner_text("body")
        assert page.locator(".chart").is_visible()
        assert MARKUP in page.inner_text(".row summary")
        assert page.locator("#injected").count() == 0

        track, labelled = (box.bounding_box() for box in page.locator(".labelled rect").all())
        assert (labelled["x"] - track["x"]) / track["width"] == pytest.approx(
            45 / vidence.probe(talk).duration, abs=0.01
        )
        assert (page.locator(".searched title").count(), page.locator("svg.cited title").count()) == (3, 1)

        page.click(".row summary")
        page.locator(".frames img").first.scroll_into_view_if_needed()
        widths = page.eval_on_selector_all(
            ".frames img", "all => Promise.all(all.map(i => i.decode().then(() => i.naturalWidth)))"
        )
        assert widths == [256] * 3
        assert page.inner_text(".trace").count("visual_inspect") == 3
