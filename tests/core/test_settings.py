import pytest

import vidence


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "vidence.toml"


def test_flags_come_before_variables_and_variables_before_the_file(saved, monkeypatch):
    saved.write_text('language = "de"\ndevice = "cpu"\n[planner]\nmodel = "a"\nbase_url = "http://127.0.0.1/v1"')
    monkeypatch.setenv("VIDENCE_LANGUAGE", "fr")
    monkeypatch.setenv("VIDENCE_PLANNER__MODEL", "b")
    settings = vidence.load_settings()
    assert (settings.language, settings.device, settings.planner.model) == ("fr", "cpu", "b")
    assert str(settings.planner.base_url) == "http://127.0.0.1/v1"
    assert vidence.load_settings(language="it").language == "it"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(saved, encoding):
    saved.write_bytes('language = "de"\r\n'.encode(encoding))
    assert vidence.load_settings().language == "de"


@pytest.mark.parametrize(
    ("text", "message"),
    [("langauge = 'de'", "langauge"), ("language = de", "not valid TOML"), ("[planner]\napi_key = 's3cret'", "model")],
)
def test_a_bad_file_names_the_cause_and_shows_no_key(saved, text, message):
    saved.write_text(text)
    with pytest.raises(vidence.BadInput, match=message) as raised:
        vidence.load_settings()
    assert "s3cret" not in str(raised.value)


def test_an_ambient_key_selects_no_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    settings = vidence.load_settings()
    assert (settings.planner.base_url, settings.inspector.base_url) == (None, None)
