"""SWORDS: one JSON object of contexts, targets, candidate substitutes and their labels, all by id."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llmsub.data.formats.fields import tally
from llmsub.data.formats.rows import parse_rows
from llmsub.data.formats.text import rejoin
from llmsub.data.lines import read_lines
from llmsub.data.overlap import SENTENCE_ID_JOINER
from llmsub.errors import UserError
from llmsub.instance import Instance, locate, part_of_speech


def recognises(opening: str) -> bool:
    return bool(re.match(r'\{\s*"(contexts|targets|substitute_labels|substitutes_lemmatized)"', opening))


def read(path: Path) -> Iterator[Instance]:
    try:
        dataset = json.loads("\n".join(read_lines(path)))
        approved = _approved_substitutes(dataset)
        yield from parse_rows(
            path,
            ((target_id, target_id) for target_id in dataset["targets"]),
            lambda target_id: _parse(dataset, target_id, approved[target_id]),
        )
    except json.JSONDecodeError as error:
        raise UserError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (AttributeError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not laid out like a SWORDS file: {error!r}") from None


def _approved_substitutes(dataset: Any) -> dict[str, list[tuple[str, float]]]:
    """For each target, the candidates that someone would use, with the share of judges who would."""
    approved = defaultdict(list)
    for substitute_id, labels in dataset.get("substitute_labels", {}).items():
        if "TRUE" in labels:
            entry = dataset["substitutes"][substitute_id]
            approved[entry["target_id"]].append((entry["substitute"], labels.count("TRUE") / len(labels)))
    return approved


def _parse(dataset: Any, target_id: str, substitutes: list[tuple[str, float]]) -> Instance:
    target = dataset["targets"][target_id]
    context = dataset["contexts"][target["context_id"]]
    text = context["context"]
    start, end = locate(text, target["target"], target["offset"])
    # Neighbouring sentences can share one context, and the file does not say which has the target.
    sentence_ids = (context.get("extra") or {}).get("coinco_ids", [])
    return Instance(
        *rejoin((text[:start], text[start:end], text[end:])),
        lemma=(target.get("extra") or {}).get("coinco_lemma"),
        pos=part_of_speech(target["pos"]) if target.get("pos") else None,
        substitutes=tally(substitutes),
        sentence_id=SENTENCE_ID_JOINER.join(sentence_ids) or None,
    ).unwrapped()  # contexts keep the line breaks and indentation of the files that they were cut from
