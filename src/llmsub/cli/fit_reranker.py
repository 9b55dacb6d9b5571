"""`llmsub fit-reranker`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from llmsub.cli.decoding_flags import DeviceFlag, DtypeFlag, ModelFlag
from llmsub.cli.shell import print_table
from llmsub.data import fingerprints, load
from llmsub.data.protocols import fit_for_training, report_left_out
from llmsub.data.splitting import seeded_sample
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.manifest import BUNDLED_FOLDER, Manifest, lasting_name
from llmsub.postprocessing.choice import DEFAULT_ENCODER, DEFAULT_LANGUAGE_MODEL, EVIDENCE, evidence_named
from llmsub.postprocessing.mix import Mix


def fit_reranker(
    data: Annotated[
        list[str],
        Option(help="Gold, such as ls14:validation; may be repeated. What the model has learnt is left out."),
    ],
    output_file: Annotated[Path, Option("--output_file", help="A new .json file, for --reranker.")],
    model: ModelFlag = None,
    leave_out: Annotated[
        list[str] | None,
        Option(
            "--leave_out", metavar="DATA", help="A test set, such as ls14, to stay unseen; may be repeated."
        ),
    ] = None,
    evidence: Annotated[str, Option(metavar="NAME,...", help="What to weigh.")] = ",".join(EVIDENCE),
    encoder: Annotated[str, Option(help="For the evidence `closeness`.")] = DEFAULT_ENCODER,
    language_model: Annotated[
        str, Option("--language_model", help="For the evidence `likelihood`.")
    ] = DEFAULT_LANGUAGE_MODEL,
    depth: Annotated[int, Option(min=2, max=1000, help="How many words of a list to sort.")] = 16,
    limit: Annotated[int, Option(min=1, help="Fit on a seeded sample of at most so many targets.")] = 1000,
    device: DeviceFlag = None,
    dtype: DtypeFlag = None,
) -> None:
    """Learn to mix a model's score with other evidence, for `--postprocess rerank`."""
    if output_file.suffix != ".json" or output_file.exists():
        raise UserError(f"--output_file {output_file} must end in .json and not exist yet")
    output_file.parent.mkdir(parents=True, exist_ok=True)
    weights = dict.fromkeys(evidence_named(evidence), 0.0)
    unfitted = Mix(weights, depth, lasting_name(encoder), lasting_name(language_model))
    instances = _held_out(data, leave_out or [], Manifest.read(model or BUNDLED_FOLDER))

    from llmsub.postprocessing.fitting import fit_mix
    from llmsub.substituter import Substituter

    substituter = Substituter.from_pretrained(model, device=device, dtype=dtype)
    mix = fit_mix(substituter, seeded_sample(instances, limit), unfitted)
    mix.write(output_file)
    print_table(("evidence", "weight"), mix.weights.items())


def _held_out(data: list[str], leave_out: list[str], manifest: Manifest | None) -> list[Instance]:
    """On its own training sentences, a model would earn too much trust."""
    trained_on = manifest.train_fingerprints if manifest else frozenset()
    gold = [each for name in data for each in load(name)]
    unseen = [each for each in gold if trained_on.isdisjoint(fingerprints(each))]
    report_left_out(gold, unseen, "the model was trained on")
    instances = fit_for_training(unseen, [each for name in leave_out for each in load(name)])
    if not instances:
        raise UserError(f"no target of {', '.join(data)} is left to fit on; give other --data")
    return instances
