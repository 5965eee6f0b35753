"""The check-up, the cache, URLs, working offline and Ctrl-C."""

import base64
import io
import json
import os
import re
import signal
import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants
from PIL import Image

import vidence
from tests.support import clips
from tests.support.processes import BIN, cli, free_port, serving, wait_for
from vidence_core.models.weights import weights

FOREGROUND = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A job in the background ignores Ctrl-C.


def colours_seen(request):
    image = Image.open(io.BytesIO(base64.b64decode(re.search(r"base64,([^\"]+)", json.dumps(request))[1])))
    names = {(1, 0, 0): "Red", (0, 1, 0): "green", (0, 0, 1): "blue", (1, 1, 0): "yellow"}
    return " and ".join(names[tuple(part > 128 for part in image.getpixel((x, 9)))] for x in (9, image.width - 9))


def problems(settings):
    return {check.name: check.detail for check in vidence.doctor(settings=settings) if check.state == "problem"}


def test_the_doctor_tells_a_model_that_sees_from_one_that_only_talks(talk, scripted, planner, inspector, tmp_path):
    planner.replies("ready")
    inspector.script = colours_seen
    assert problems(scripted()) == {}
    planner.replies(401)
    inspector.replies("Red, green, blue or yellow.")
    found = problems(scripted(text_model=str(tmp_path)))
    assert "VIDENCE_PLANNER__API_KEY" in found["planner endpoint"]
    assert "VIDENCE_INSPECTOR__MODEL" in found["inspector endpoint"]
    assert "has no weights" in found[str(tmp_path)]


def test_the_cache_keeps_to_its_limit_and_loses_what_was_used_longest_ago(inspector, tmp_path):
    from vidence_core.models.roles import vision_model

    inspector.replies("x" * 1000)
    settings = vidence.load_settings(home=tmp_path, inspector=inspector.role(), cache_gigabytes=3500e-9)
    for prompt in "abcadeab":
        vision_model(settings).write([prompt])
        time.sleep(0.02)  # File times are coarse.
    assert "".join(request["messages"][0]["content"] for request in inspector.requests) == "abcdeb"
    assert {store.kind: store.items for store in vidence.cache(settings=settings)}["calls"] == 3


def test_pruning_spares_a_users_own_files_and_takes_indexes_only_if_named(tmp_path):
    own = f"cache/v1/ab/{'ab' * 32}", f"cache/videos/{'ab' * 10}/a.mp4", f"indexes/{'ab' * 16}/layer/0.npz"
    others = {"videos/holiday.mp4", "cache/videos/wedding.mp4", "indexes/books.txt", "evolutions/mine/rounds.jsonl"}
    for name in (*own, *others):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("12345")
    env = os.environ | {"VIDENCE_HOME": str(tmp_path)}
    assert [store["bytes"] for store in json.loads(cli("cache", "--json", env=env).stdout)] == [5, 5, 5, 0]
    assert json.loads(cli("cache", "prune", "--json", env=env).stdout) == {"freed": 10}
    assert vidence.prune(indexes=True, settings=vidence.load_settings(home=tmp_path)) == 5
    assert {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*.*")} == others


@pytest.fixture
def site(tmp_path):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_url_is_fetched_once_with_its_subtitles(site, clip):
    pytest.importorskip("yt_dlp")
    url, asked = site
    clip.with_name("words.vtt").write_text("WEBVTT\n\n00:00:01.000 --> 00:00:02.000\nGuten Tag\n")
    tags = '<video src="clip.mp4"><track kind="subtitles" srclang="de" src="words.vtt"></video>'
    clip.with_name("page.html").write_text(f"<title>../A \x1b[2J talk</title>{tags}")
    done = cli("transcript", f"{url}/page.html", "--format", "srt")
    assert (done.stdout, "\x1b" in done.stderr) == ("1\n00:00:01,000 --> 00:00:02,000\nGuten Tag\n\n", False)
    asked.clear()
    assert (vidence.download(f"{url}/page.html").read_bytes(), asked) == (clip.read_bytes(), [])
    clip.with_name("lost.html").write_text(tags.replace("words.vtt", "gone.vtt"))
    assert vidence.download(f"{url}/lost.html").read_bytes() == clip.read_bytes()
    with pytest.raises(vidence.BadInput, match="404"):
        vidence.download(f"{url}/gone.mp4")


def test_a_later_run_asks_the_hub_for_nothing(site, talk):
    vidence.search("hail", talk)
    done = cli("locate", talk, "rusty iron", "--json", env=os.environ | {"HF_ENDPOINT": site[0]})
    assert ("iron" in json.loads(done.stdout)[0]["text"], site[1]) == (True, [])


@pytest.mark.skipif(constants.HF_HUB_OFFLINE, reason="It downloads files.")
def test_a_first_download_works_under_a_hub_timeout_of_years(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    folder = weights(vidence.load_settings().text_model, tmp_path, ["*config*.json"])  # Several, for new connections.
    assert folder.is_relative_to(tmp_path)
    assert (folder / "config.json").is_file()


def interrupted(process):
    """It is ended by the signal itself, which leaves no moment for a wait or a traceback."""
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=60)[1]
    return process.returncode == -signal.SIGINT and not re.search("Traceback|Warning", said)


def test_ctrl_c_ends_a_question_that_waits_on_a_model_and_the_next_run_goes_on(talk, planner, inspector):
    planner.replies({"action": "submit", "spans": [[46, 59]], "frames": 1})
    release = threading.Event()
    inspector.script = lambda _: release.wait(120) and {"answer": "hail", "sufficient": True, "confidence": 0.9}
    env = os.environ | {
        "VIDENCE_PLANNER": json.dumps(planner.role()),
        "VIDENCE_INSPECTOR": json.dumps(inspector.role()),
    }
    command = "ask", talk, "What damaged the roof?"
    with subprocess.Popen(
        [BIN / "vidence", *command], env=env, stderr=subprocess.PIPE, text=True, preexec_fn=FOREGROUND
    ) as run:
        wait_for(lambda: inspector.requests)
        assert interrupted(run)
    release.set()
    assert (cli(*command, env=env).stdout.split("\n")[0], len(planner.requests)) == ("hail", 1)


def test_ctrl_c_ends_the_pages_server():
    command = [BIN / "vidence", "serve", "--port", str(free_port())]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=FOREGROUND) as server:
        assert server.stderr.readline().startswith("Open http://127.0.0.1:")
        assert interrupted(server)


def test_a_port_in_use_is_named():
    with serving("vidence", "serve") as url:
        done = cli("serve", "--port", url.rpartition(":")[2])
    assert (done.returncode, "Choose another --port" in done.stderr) == (2, True)


def test_a_file_name_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "\x1b[2J\x9b.mp4").write_text("no video")
    skipping, probing = cli("index", tmp_path), cli("probe", clips.write(tmp_path / "\x9b\x1b.mov"), "--json")
    assert skipping.stderr.startswith(f"Skipped: {tmp_path}/\ufffd[2J\ufffd.mp4")
    assert json.loads(probing.stdout)["video"].endswith("\x9b\x1b.mov")
    assert not re.search("[\x1b\x9b]", skipping.stderr + probing.stdout)
