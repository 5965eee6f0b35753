"""The README's picture: the web page, after a real answer about the demo talk. It needs Chromium.

python benchmarks/picture.py docs/answer.png
"""

import sys
import tempfile
from pathlib import Path

import typer

import vidence

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.browser import visited
from tests.support.processes import serving


def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        video = vidence.demo(Path(folder, "talks"))
        with serving("vidence", "serve", "--root", video.parent) as url, visited(url) as page:
            page.set_default_timeout(600_000)
            page.set_viewport_size({"width": 1200, "height": 600})
            page.select_option("#videos", str(video))
            page.wait_for_selector("text=Ready for a question")
            page.fill("#question", "How much did the new lens cost?")
            page.click("#ask")
            page.click(".verified .citation")
            page.wait_for_timeout(2500)
            page.screenshot(path=out)


if __name__ == "__main__":
    typer.run(main)
