"""`llmsub suggest`."""

from collections.abc import Iterable, Iterator
from itertools import chain, tee
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llmsub.cli import decoding_flags as flags
from llmsub.cli.shell import JsonFlag
from llmsub.cli.suggestion_display import Display
from llmsub.data import stream
from llmsub.data.lines import read_lines
from llmsub.errors import UserError
from llmsub.instance import Instance, locate, marked_targets
from llmsub.postprocessing.choice import DEFAULT_RERANKER, steps_named


def suggest(
    text: Annotated[str | None, Argument(help='A text with its targets marked: "Let me *begin*."')] = None,
    document: Annotated[Path | None, Option(help="A file that holds such a text.")] = None,
    data: Annotated[str | None, Option("--input", help="A table or corpus of targets.")] = None,
    target: Annotated[str | None, Option(help="The target, if the text marks none.")] = None,
    start: Annotated[int | None, Option(help="Where --target starts, in characters from 0.")] = None,
    model: flags.ModelFlag = None,
    k: Annotated[int, Option("--k", "-k", min=1, help="How many substitutes.")] = 10,
    simpler: Annotated[bool, Option("--simpler", help="Prefer simpler words.")] = False,
    candidates: Annotated[str | None, Option(metavar="WORD,...", help="Rank these words instead.")] = None,
    rewrite: Annotated[bool, Option("--rewrite", help="Give the whole text with each substitute.")] = False,
    beam_width: flags.BeamWidthFlag = 50,
    repetition_penalty: flags.RepetitionPenaltyFlag = None,
    postprocess: flags.PostprocessFlag = None,
    reranker: flags.RerankerFlag = DEFAULT_RERANKER,
    language: Annotated[str | None, Option(help="The text's language, if not the model's.")] = None,
    device: flags.DeviceFlag = None,
    dtype: flags.DtypeFlag = None,
    json: JsonFlag = False,
) -> None:
    """Suggest substitutes for words in context, best first."""
    if [text, document, data].count(None) != 2:
        raise UserError(
            'give either a text, such as "Let me *begin* again.", --document FILE or --input FILE'
        )
    if document:
        text = "\n".join(read_lines(document))
    instances = stream(str(data)) if text is None else iter(_targets_in(text, target, start))
    steps = steps_named(postprocess or ())
    words = None if candidates is None else _candidates_in(candidates, steps)
    first = next(instances)  # a missing or empty file is reported before the model takes time to load

    from llmsub.substituter import Substituter

    substituter = Substituter.from_pretrained(
        model,
        language=language,
        beam_width=beam_width,
        repetition_penalty=repetition_penalty,
        postprocess=steps,
        reranker=reranker,
        device=device,
        dtype=dtype,
    )
    faults: list[UserError] = []
    asked, shown = tee(_until_fault(chain([first], instances), faults))
    if words is None:
        lists = substituter.suggest_many(asked, k, simpler=simpler)
    else:
        lists = substituter.rank_many(((instance, words) for instance in asked), simpler=simpler)
    display = Display(substituter.language, rewrite, is_document=document is not None)
    show = display.record if json else display.line if data else display.table
    for substitutes, instance in zip(lists, shown, strict=True):
        show(instance, substitutes)
    if faults:
        raise faults[0]


def _targets_in(text: str, target: str | None, start: int | None) -> list[Instance]:
    if target is not None:
        return [Instance(text, *locate(text, target, start))]
    if not (instances := marked_targets(text)):
        raise UserError(
            'the text marks no target; put one asterisk on each side, as in "Let me *begin* again.", or give'
            " --target. The name of a file goes after --document"
        )
    return instances


def _candidates_in(listed: str, steps: tuple[str, ...]) -> list[str]:
    if steps:
        raise UserError("--candidates keeps all the given words, so it takes no --postprocess")
    if not (words := list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))):
        raise UserError('--candidates needs words between commas, such as "start,kick off"')
    return words


def _until_fault(instances: Iterable[Instance], faults: list[UserError]) -> Iterator[Instance]:
    """Hold back the report of a file's bad rows, so that the good rows of the last batch are answered too."""
    try:
        yield from instances
    except UserError as fault:
        faults.append(fault)
