import codecs

import pytest

from station import textfiles
from station.textfiles import TextFileError, read_json_lines, read_text

CLEAN = '{"name": "Zoë"}\n{"name": "a\u2028b"}\n'
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "joined": b"".join(f"{line}\n".encode("utf-8-sig") for line in CLEAN.split("\n")[:2]),
    "ctrl-z": CLEAN.encode() + b"\x1a",
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file.jsonl").write_bytes(content)
        return tmp_path / "file.jsonl"

    return save


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(saved, way):
    assert read_text(saved(SAVED[way])) == CLEAN
    assert [line.value["name"] for line in read_json_lines(saved(SAVED[way]))] == ["Zoë", "a\u2028b"]


def test_accents_in_an_old_encoding_are_named_and_never_guessed(saved):
    path = saved('{"name": "Ann"}\n{"name": "Zoë"}\n'.encode("cp1252"))
    with pytest.raises(TextFileError, match=r"line 2 of .*save the file again as UTF-8"):
        read_text(path)
    good, bad = read_json_lines(path)
    assert (good.value, bad.value) == ({"name": "Ann"}, {})
    assert "line 2 has letters that are not UTF-8" in bad.error


def test_a_bad_line_is_reported_by_its_number_and_the_rest_go_on(saved, monkeypatch):
    monkeypatch.setattr(textfiles, "MAX_LINE_CHARACTERS", 50_000)
    content = "\n".join(["", "# a note", "{oops", "[1]", "[" * 40_000, "x" * 120_000, '{"last": true}'])
    lines = list(read_json_lines(saved(content.encode())))
    assert [line.number for line in lines] == [3, 4, 5, 6, 7]
    for line, complaint in zip(lines, ["not JSON", "not a JSON object", "nested too deeply", "is over"], strict=False):
        assert complaint in line.error
    assert (lines[-1].value, lines[-1].error) == ({"last": True}, None)


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0", b"\xff\xd8\xff\xe0\0\x10JFIF"])
def test_what_is_not_text_is_refused(saved, content):
    with pytest.raises(TextFileError, match=r"file\.jsonl is .*text"):
        list(read_json_lines(saved(content)))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TextFileError, match=r"cannot read .*absent: No such file"):
        read_text(tmp_path / "absent")
