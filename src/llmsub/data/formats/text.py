"""Undoing what was done to a corpus's text, without losing track of the target."""

import html
import re
from collections.abc import Callable, Sequence

from llmsub.data.formats.fields import whole_number
from llmsub.errors import UserError

_SPLIT_ENTITY = re.compile(r"(&#\d+) ;")
_DOUBLED_N = re.compile(r"(?<=[a-z])n(?= n['\u2019]t\b)")


def around_token(sentence: str, position: str) -> tuple[str, str, str]:
    """The text before a token, the token, and the rest. Tokens end at single spaces and count from 0."""
    tokens = sentence.split(" ")
    index = whole_number("position", position)
    if index >= len(tokens):
        raise UserError(f"there is no token {index} among the {len(tokens)} of the sentence, counting from 0")
    return " ".join([*tokens[:index], ""]), tokens[index], " ".join(["", *tokens[index + 1 :]])


def rejoin(pieces: Sequence[str], repair: Callable[[str], str] = str) -> tuple[str, int, int]:
    """Text and span, from the repaired text before the target, the target, and the rest."""
    before, target, after = map(repair, pieces)
    before = before.lstrip()
    return before + target + after.rstrip(), len(before), len(before + target)


def decode_fully(text: str) -> str:
    """Some of SemEval-2007 was escaped twice, and some encoded twice."""
    import ftfy

    return ftfy.fix_encoding(html.unescape(html.unescape(_SPLIT_ENTITY.sub(r"\1;", text))))


def tokenised_span(sentence: str, position: str) -> tuple[str, int, int]:
    """Text and span in the tokenised editions of LS07 and CoInCo, which write "did n't" as "didn n't"."""
    return rejoin(around_token(_DOUBLED_N.sub("", sentence), position), decode_fully)
