import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmsub import UserError
from llmsub.data import lines, read_lines

WESTERN_WORDS = ["café", "it\u2019s", "“big”", "…", "£5", "€3", "¿qué", "niño", "Größe", "à", "½", "plain"]


@given(
    words=st.lists(st.sampled_from(WESTERN_WORDS), min_size=1, max_size=3),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_short_files_read_alike_however_they_are_saved(tmp_path_factory, words, encoding, line_end, pack):
    text = ["a header", f"The {' '.join(words)} is here."]
    path = tmp_path_factory.mktemp("lines") / "file"
    path.write_bytes(pack(line_end.join(text).encode(encoding)))
    assert list(read_lines(path)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("plain_bytes", [2**16 - 4, 300_000])
def test_the_first_accent_may_come_late(write, encoding, plain_bytes):
    assert (
        list(read_lines(write(("\n" * plain_bytes + "café au lait").encode(encoding))))[-1] == "café au lait"
    )


@pytest.mark.parametrize("good", [1, 20_000])
def test_mixed_encodings_are_reported_by_line(write, good):
    with pytest.raises(UserError, match=rf"data\.txt:{good + 1}: .* save it as UTF-8"):
        list(read_lines(write("café\n".encode() * good + "café\n".encode("cp1252"))))


def test_a_line_may_reach_the_limit_but_not_pass_it(write):
    longest = "a" * lines.MAX_LINE_LENGTH
    assert list(read_lines(write(longest + "\n"))) == [longest]
    with pytest.raises(UserError, match=r":2: the line is over 1,000,000"):
        list(read_lines(write(f"short\n{longest}a")))


def test_a_file_that_unpacks_too_far_is_refused_before_its_first_line(write, monkeypatch):
    monkeypatch.setattr(lines, "MAX_UNPACKED_SIZE", 2**20)
    with pytest.raises(UserError, match="unpacks to over 1 MiB"):
        next(read_lines(write(gzip.compress(b"a\n" * 2**20))))


def test_a_cut_off_archive_is_named(write):
    with pytest.raises(UserError, match=r"data\.txt is damaged or cut off"):
        list(read_lines(write(gzip.compress(b"some text\n" * 100)[:-10])))
