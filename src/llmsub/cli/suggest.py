"""`llmsub suggest`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, tee
from typing import Annotated

import typer

from llmsub.cli.decoding_flags import (
    BeamWidthFlag,
    DeviceFlag,
    DtypeFlag,
    PostprocessFlag,
    RepetitionPenaltyFlag,
    RerankerFlag,
)
from llmsub.cli.shell import JsonFlag, print_json, print_table
from llmsub.data import stream
from llmsub.errors import UserError
from llmsub.instance import Instance, locate
from llmsub.postprocessing.choice import DEFAULT_RERANKER, steps_named
from llmsub.substitute import Substitute

_MARKED = re.compile(r"(?<![\w*])\*([^*\s](?:[^*]*[^*\s])?)\*(?!\*)")


def suggest(
    model: Annotated[str, typer.Option(help="A folder from `llmsub train`, or any causal model.")],
    text: Annotated[
        str | None, typer.Argument(help='A text with its targets marked: "Let me *begin*."')
    ] = None,
    target: Annotated[str | None, typer.Option(help="The target, if the text marks none.")] = None,
    start: Annotated[int | None, typer.Option(help="Where --target starts, in characters from 0.")] = None,
    data: Annotated[
        str | None, typer.Option("--input", help="A file or corpus of targets, not a text.")
    ] = None,
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="How many substitutes.")] = 10,
    beam_width: BeamWidthFlag = 50,
    repetition_penalty: RepetitionPenaltyFlag = None,
    postprocess: PostprocessFlag = None,
    reranker: RerankerFlag = DEFAULT_RERANKER,
    language: Annotated[str | None, typer.Option(help="The text's language, if not the model's.")] = None,
    device: DeviceFlag = None,
    dtype: DtypeFlag = None,
    json: JsonFlag = False,
) -> None:
    """Suggest substitutes for words in context, best first."""
    if data is not None and text is None:
        instances = stream(data)
    elif text is not None and data is None:
        instances = iter(
            _marked_targets(text) if target is None else [Instance(text, *locate(text, target, start))]
        )
    else:
        raise UserError('give either a text, such as "Let me *begin* again.", or --input FILE')
    steps = steps_named(postprocess or ())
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
    for substitutes, instance in zip(substituter.suggest_many(asked, k), shown, strict=True):
        if json:
            _print_record(instance, substitutes)
        elif data:
            print(instance.id, instance.target, *(substitute.text for substitute in substitutes), sep="\t")
        else:
            rows = [(substitute.text, f"{substitute.score:.2f}") for substitute in substitutes]
            print_table((instance.target, "log-probability"), rows)
    if faults:
        raise faults[0]


def _marked_targets(marked: str) -> list[Instance]:
    text = _MARKED.sub(r"\1", marked)
    instances = [
        Instance(text, match.start() - 2 * earlier, match.end() - 2 * (earlier + 1), id=str(earlier + 1))
        for earlier, match in enumerate(_MARKED.finditer(marked))
    ]
    if not instances:
        raise UserError('the text marks no target; write it as in "Let me *begin* again.", or give --target')
    return instances


def _until_fault(instances: Iterable[Instance], faults: list[UserError]) -> Iterator[Instance]:
    """Hold back the report of a file's bad rows, so that the good rows of the last batch are answered too."""
    try:
        yield from instances
    except UserError as fault:
        faults.append(fault)


def _print_record(instance: Instance, substitutes: list[Substitute]) -> None:
    place = {name: getattr(instance, name) for name in ("id", "text", "start", "end", "target")}
    print_json(place | {"substitutes": list(map(asdict, substitutes))})
