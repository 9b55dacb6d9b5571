"""Bytes to lines of text, and the limits on what is read."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chardet

from llmsub.errors import UserError

MAX_LINE_LENGTH = 1_000_000
MAX_UNPACKED_SIZE = 512 * 2**20

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_BLOCK_SIZE = 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_ACCENT_OR_SYMBOL = re.compile("[^\0-\x7f\u0300-\u036f]")  # not combining marks: LexMTurk has them by chance
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # surrogateescape turns undecodable bytes into these


def read_lines(path: str | Path, *, skip_bad_bytes: bool = False) -> Iterator[str]:
    """The lines of a text file, gzipped or not, without their line ends."""
    path = Path(path)
    if not path.is_file():
        raise UserError(f"there is no file {path}")
    errors = "ignore" if skip_bad_bytes else "surrogateescape"
    try:
        with io.TextIOWrapper(_open(path), _encoding_of(path), errors) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH + 1), ""), 1):
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_LENGTH:
                    raise UserError(f"{path}:{number}: the line is over {MAX_LINE_LENGTH:,} characters long")
                if _NOT_TEXT.search(line):
                    raise UserError(f"{path}:{number}: this is not {file.encoding} text; save it as UTF-8")
                yield line
    except (EOFError, UnicodeError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} is damaged or cut off: {error}") from None


def check_unpacked_size(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_SIZE:
        raise UserError(
            f"{path} unpacks to over {MAX_UNPACKED_SIZE // 2**20} MiB; give it as a plain text file"
        )


def _open(path: Path) -> io.BufferedReader | gzip.GzipFile:
    with path.open("rb") as file:
        is_packed = file.read(2) == _GZIP_MAGIC
    if not is_packed:
        return path.open("rb")
    with gzip.open(path) as packed:
        check_unpacked_size(path, packed.seek(MAX_UNPACKED_SIZE + 1))  # seeking stops at the end
    return gzip.open(path)


def _encoding_of(path: Path) -> str:
    with _open(path) as file:
        # ASCII says nothing about the encoding, and the first accent may come late.
        blocks = iter(partial(file.read, _BLOCK_SIZE), b"")
        sample = next((block for block in blocks if not block.isascii()), b"") + file.readline(_BLOCK_SIZE)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    # Windows-1252 fits any bytes, so one stray byte would have it garble all the accents that are UTF-8.
    has_utf8 = _ACCENT_OR_SYMBOL.search(sample.decode(errors="ignore"))
    return "utf-8" if has_utf8 and not encoding.lower().startswith("utf") else encoding
