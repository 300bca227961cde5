import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flatout
from flatout.spec.durations import DAY, HOUR, LONGEST, MINUTE, SECOND, Duration
from flatout.spec.loading import example_text, parse_model
from flatout.spec.random_models import random_model
from flatout.spec.yaml_text import dump_value, dump_yaml, parse_yaml

FACTORY = example_text("factory")


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("90s", 90 * SECOND),
        ("1.5h", 90 * MINUTE),
        ("1h30m", 90 * MINUTE),
        ("1 hour 30 min", 90 * MINUTE),
        ("2w", 14 * DAY),
        (".1h", HOUR // 10),
        ("0.0000005s", 1),
        (0, 0),
    ],
)
def test_a_duration_is_read_exactly(text, length):
    assert Duration.parse(text) == length


@settings(deadline=None, database=None, derandomize=True)
@given(st.integers(0, LONGEST))
def test_a_duration_prints_as_text_that_reads_back(length):
    assert Duration.parse(str(Duration(length))) == length


@pytest.mark.parametrize("seed", range(40))
def test_a_model_comes_back_from_its_yaml_and_its_json(seed):
    model = random_model(seed)
    assert parse_yaml(dump_yaml(model.to_data())) == model.to_data()
    assert parse_model(dump_yaml(model.to_data())) == model
    assert parse_model(json.dumps(model.to_data(), indent="\t")) == model


@settings(deadline=None, database=None, derandomize=True, max_examples=400)
@given(st.text() | st.sampled_from(["no", "null", "010", "1e3", "<<", "a: b", "#", "a\u00a0b"]))
def test_any_text_is_dumped_so_that_it_reads_back(text):
    data = {"value": text, "keys": {text[:100]: 1}}
    assert parse_yaml(dump_yaml(data)) == data
    assert parse_yaml(dump_value(text)) == text


@settings(deadline=None, database=None, derandomize=True)
@given(st.text())
def test_any_text_in_json_is_read_as_json_reads_it(text):
    assert parse_yaml(json.dumps({"name": text})) == {"name": text}


def test_yamls_surprises_are_not_sprung():
    assert parse_yaml("[no, 010, 1e3, 12:30, 2026-01-05]") == ["no", 10, 1e3, "12:30", "2026-01-05"]


def test_anchors_and_merges_work():
    text = "a: &pool {servers: 2, time: 5m}\nb: {<<: *pool, servers: 3}"
    assert parse_yaml(text)["b"] == {"servers": 3, "time": "5m"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_model_saved_by_any_editor_is_the_same_model(encoding, newline, tmp_path):
    text = FACTORY.replace("Software", "Café")
    (tmp_path / "model.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert flatout.load(tmp_path / "model.yaml") == parse_model(text)


def test_a_model_pasted_from_a_web_page_is_the_same_model():
    assert parse_model(FACTORY.replace("  ", "\u00a0\u00a0")) == parse_model(FACTORY)


def test_a_model_in_a_markdown_fence_is_the_same_model_with_the_same_line_numbers():
    assert parse_model(f"```yaml\n{FACTORY}```\n") == parse_model(FACTORY)
    with pytest.raises(flatout.InputError, match=r"^line 3, name: repeated"):
        parse_model("```\nname: a\nname: b\n```")


def test_a_number_in_quotes_or_with_a_point_is_that_number_but_a_name_stays_text():
    text = FACTORY.replace(": 1,", ": '1',").replace("0.25", '"0.25"').replace(": 3,", ": 3.0,")
    assert parse_model(text) == parse_model(FACTORY)
    assert parse_model(FACTORY.replace("Software factory", '"2026"')).name == "2026"
