import gzip
import json

import pytest

import flatout
from flatout import InputError
from flatout.files import write_atomically
from flatout.log.reading import parse_log
from tests.engines.worked import line
from tests.log.samples import (
    IMPORTED,
    another_engines_log,
    data_of,
    public_data,
    random_log,
    text_of,
)

SMALL = flatout.run(line(("café", 1, "15m"), kinds=[{"name": "fix", "share": 1}]))
PUBLISHED = flatout.run(flatout.load("factory", ["horizon=3h"]), engine="published")


@pytest.mark.parametrize("seed", range(30))
def test_a_log_comes_back_from_its_file_unchanged(seed, tmp_path):
    log, path = random_log(seed), tmp_path / ("log.json.gz" if seed % 2 else "log.json")
    flatout.save_log(log, path)
    again = flatout.open_log(path)
    assert (again.hash, again.header, text_of(again)) == (log.hash, log.header, text_of(log))


@pytest.mark.parametrize("seed", range(10))
def test_a_header_alone_regenerates_its_log(seed):
    header = data_of(random_log(seed))["header"]
    assert text_of(flatout.run(header["model"], seed=header["seed"])) == text_of(random_log(seed))


def test_the_text_is_canonical_json():
    canonical = json.dumps(data_of(SMALL), sort_keys=True, separators=(",", ":"))
    assert text_of(SMALL).decode() == canonical


def test_a_long_log_is_written_in_chunks_that_join_up():
    log = flatout.run(line(("code", 1, "1s"), every="2s", horizon="10h"))
    assert len(data_of(log)["events"]) == len(log) > 50_000


def test_a_name_that_ends_in_gz_is_gzipped_without_a_date(tmp_path):
    flatout.save_log(SMALL, tmp_path / "log.json.gz")
    packed = (tmp_path / "log.json.gz").read_bytes()
    assert (gzip.decompress(packed), packed[4:8]) == (text_of(SMALL), bytes(4))


@pytest.mark.parametrize("name", ["published-simpy-seed42.json", "published-rust-wasm-seed42.json"])
def test_the_articles_logs_are_written_back_byte_for_byte(name):
    assert text_of(flatout.open_log(public_data(name))) == public_data(name).read_bytes()


def test_another_engines_log_in_the_articles_format_is_written_back_byte_for_byte():
    assert text_of(parse_log(another_engines_log())) == another_engines_log()


def test_a_published_run_and_its_file_are_one_log():
    again = parse_log(text_of(PUBLISHED))
    assert (again.hash, text_of(again)) == (PUBLISHED.hash, text_of(PUBLISHED))


def test_imported_history_keeps_its_epoch_and_ticket_names():
    assert data_of(parse_log(json.dumps(IMPORTED).encode())) == IMPORTED


@pytest.mark.parametrize("log", [SMALL, PUBLISHED], ids=["schema 2", "schema 1"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_log_that_an_editor_saved_again_is_the_same_run(log, encoding):
    text = json.dumps(data_of(log), indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    assert parse_log(f"\n{text}\r\n".encode(encoding)).hash == log.hash


@pytest.mark.parametrize("log", [SMALL, PUBLISHED], ids=["schema 2", "schema 1"])
@pytest.mark.parametrize("spelled", [float, str])
def test_a_log_with_respelled_numbers_in_a_markdown_fence_is_the_same_run(log, spelled):
    text = json.dumps(json.loads(text_of(log), parse_int=spelled))
    again = parse_log(f"```json\n{text}\n```\n".encode())
    assert (again.hash, again.header.seed) == (log.hash, log.header.seed)


def edited(log, part, **keys):
    data = data_of(log)
    (data["header"] if part == "header" else data["events"][part]).update(keys)
    return json.dumps(data).encode()


WRONG = {
    "the file is empty": b" \n",
    "cut short": text_of(SMALL)[:200],
    "gzip data is cut short": gzip.compress(text_of(SMALL))[:-20],
    "not a JSON log": b"horizon: 14d",
    'has "header" and "events"': b"[1, 2]",
    "nested too deeply": b'{"header": {"a": ' + b"[" * 100_000,
    "not a text file": b"\x89PNG\0\0\xff\xfe",
    "header.schema: 3 is newer": edited(SMALL, "header", schema=3),
    "header.schema: an empty value": edited(SMALL, "header", schema=None),
    "header.model: missing": edited(SMALL, "header", model=None),
    "header.model: horizon: missing": edited(SMALL, "header", model={}),
    "header.until_us": edited(SMALL, "header", until_us=10**12),
    "header.params": edited(PUBLISHED, "header", params={"agents": 3}),
    "events[1].t_us": edited(SMALL, 1, t_us=-1),
    "events[1].type: invalid enum value 'begin'; choose from arrive": edited(
        SMALL, 1, type="begin"
    ),
    "events[1].id": edited(SMALL, 1, id=2**31),
    "events[1].station: 'cafe' is no station; did you mean café?": edited(SMALL, 1, station="cafe"),
    "events[0].kind: 'fox' is no kind; did you mean fix?": edited(SMALL, 0, kind="fox"),
    "events[0].kind: an empty value": edited(SMALL, 0, kind=None),
    "events[2].t": edited(PUBLISHED, 2, t="soon"),
}


@pytest.mark.parametrize("words", WRONG)
def test_a_file_that_is_no_log_gets_a_message_that_says_why(words):
    with pytest.raises(InputError) as error:
        parse_log(WRONG[words])
    assert words in str(error.value)


def test_a_log_over_the_event_limit_is_refused():
    assert len(parse_log(text_of(SMALL), max_events=len(SMALL))) == len(SMALL)
    with pytest.raises(InputError, match="over the limit"):
        parse_log(text_of(SMALL), max_events=len(SMALL) - 1)


def test_a_small_gzip_of_endless_padding_is_not_unpacked_whole():
    with pytest.raises(InputError, match="hardly an event"):
        parse_log(gzip.compress(b" " * 10_000_000) * 1000)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield b"new"
        raise OSError(28, "No space left on device")

    path = tmp_path / "log.json"
    path.write_text("old")
    with pytest.raises(InputError, match=r"cannot write .*No space left"):
        write_atomically(path, chunks())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
