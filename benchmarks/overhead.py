"""What a question costs on a warm `vidence serve` beyond its model calls.

python benchmarks/overhead.py QUESTIONS    # the first video's questions are used

Each is asked twice, with a new cache. The second time every model call is cached, which leaves all the rest.
"""

import os
import sys
import time
from pathlib import Path

import httpx2
import typer
from scratch import scratch_home

import vidence
from evolution.datasets import load_questions

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.processes import serving


def main(questions: Path, count: int = 4) -> None:
    items = load_questions(questions).items
    video = items[0].video
    vidence.index(video)
    with scratch_home("indexes", "hashes") as home:
        env = os.environ | {"VIDENCE_HOME": str(home)}
        with serving("vidence", "serve", "--root", video.parent, env=env) as url:

            def seconds(place: int) -> float:
                question, began = [item for item in items if item.video == video][place].question, time.perf_counter()
                asked = {"video": str(video), "question": question.text, "options": question.options}
                assert '{"result"' in httpx2.post(f"{url}/api/ask", json=asked, timeout=None).text
                return time.perf_counter() - began

            seconds(0)
            for place in range(1, count + 1):
                whole, rest = seconds(place), seconds(place)
                print(f"{whole:.1f} s, of which {rest:.2f} s ({rest / whole:.1%}) is not model calls")


if __name__ == "__main__":
    typer.run(main)
