"""The top ten at a beam width of 50: llmsub, CTranslate2 and `generate`, from the same prompts."""

import math
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from statistics import fmean

import torch

from benchmarks.contest import Contender, Outcome, compete, print_outcomes
from benchmarks.meters import DEVICE, ON_GPU, Meter, Work
from llmsub.cpu_matmul import CPU_HAS_BFLOAT16
from llmsub.forest import Tokens
from llmsub.instance import Instance
from llmsub.lexicon.target_word import TargetWord
from llmsub.manifest import Manifest
from llmsub.models import ModelSource, decoding_dtype
from llmsub.prompts.encoder import Encoder
from llmsub.substituter import Substituter
from llmsub_eval.metrics import weighted
from llmsub_eval.metrics.ratio import aggregate
from llmsub_eval.significance import confidence_intervals

K, WIDTH = 10, 50
_TARGETS_FOR_GENERATE = 64 if ON_GPU else 4  # it takes a processor seconds for each
_DTYPE = decoding_dtype(DEVICE)
_HAS_BFLOAT16 = ON_GPU or CPU_HAS_BFLOAT16  # emulating it takes 30 times as long
_WARM_UP = Instance("Let me begin again.", 7, 12)

Lists = dict[int, list[str]]
"""By a target's place in the sample, the lemmas that were found, best first."""


def time_decoding(checkpoint: str, samples: dict[str, Sequence[Instance]], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        converted = _converted_for_ctranslate2(checkpoint, folder)
        for title, instances in samples.items():
            job = checkpoint, instances
            in_bfloat16 = Contender("llmsub, bfloat16", partial(_llmsub, *job, "bfloat16"), torch.bfloat16)
            contenders = [
                Contender("llmsub", partial(_llmsub, *job, None), _DTYPE),
                *[in_bfloat16] * _HAS_BFLOAT16,
                *(
                    Contender(f"CTranslate2, {precision}", partial(_ctranslate2, *job, converted, precision))
                    for precision in (str(_DTYPE).removeprefix("torch."), "int8")
                ),
                Contender("generate", partial(_generate, *job)),
            ]
            outcomes = compete(contenders, rounds)
            judged = [_judged(each, outcomes[0].work.outputs, instances) for each in outcomes]
            print_outcomes(f"{checkpoint}: {title}", judged)


def suggested_lemmas(substituter: Substituter, instances: Sequence[Instance]) -> Lists:
    found = enumerate(substituter.suggest_many(instances, K))
    return {place: [word.lemma for word in words] for place, words in found}


def oot_of(lists: Lists, instances: Sequence[Instance]) -> str:
    judged = [
        weighted.judge(instances[place].substitutes, ([word] for word in words))
        for place, words in lists.items()
    ]
    metrics = aggregate(judged, scale=100)
    low, high = confidence_intervals(metrics)["oot"]
    return f"{metrics['oot'].value:.1f} [{low:.1f}, {high:.1f}]"


def _llmsub(checkpoint: str, instances: Sequence[Instance], dtype: str | None) -> Work:
    substituter = Substituter.from_pretrained(checkpoint, beam_width=WIDTH, dtype=dtype)
    meter = Meter(substituter.model)
    list(substituter.suggest_many([_WARM_UP], K))
    meter.start()
    lists = suggested_lemmas(substituter, instances)
    return replace(meter.work(len(instances)), outputs=lists)


def _generate(checkpoint: str, instances: Sequence[Instance]) -> Work:
    encoder, model = _encoder(checkpoint), ModelSource(checkpoint).load_centred(_DTYPE).to(DEVICE)
    with torch.no_grad():
        model(torch.tensor([[0]], device=DEVICE))  # brings the weights into memory

    def answers_to(prompt: Tokens) -> list[list[int]]:
        return model.generate(
            torch.tensor([prompt], device=DEVICE),
            attention_mask=torch.ones(1, len(prompt), device=DEVICE),
            num_beams=WIDTH,
            num_return_sequences=K,
            max_new_tokens=encoder.longest_answer + 1,
            length_penalty=0.0,
            pad_token_id=encoder.end_token,
            use_cache=True,
        )[:, len(prompt) :].tolist()

    # The middle one of each equal share by length, so that these few cost what the others would.
    by_length = sorted(enumerate(instances), key=lambda pair: len(encoder.prompt(pair[1])))
    stride = math.ceil(len(instances) / _TARGETS_FOR_GENERATE)
    typical = dict(by_length[stride // 2 :: stride])
    return _timed_peer(lambda prompts: list(map(answers_to, prompts)), encoder, typical)


def _ctranslate2(checkpoint: str, instances: Sequence[Instance], converted: str, precision: str) -> Work:
    import ctranslate2

    encoder = _encoder(checkpoint)
    # A worker for each core is a quarter faster than one worker on all of them.
    workers = 1 if ON_GPU else torch.get_num_threads()
    generator = ctranslate2.Generator(
        converted, DEVICE.type, compute_type=precision, inter_threads=workers, intra_threads=1
    )

    def answers(prompts: list[Tokens]) -> list[list[list[int]]]:
        # Only the length that a batch's prompts share is run once; the rest is run for every beam.
        pending = {}
        for _, alike in groupby(sorted(set(prompts), key=len), len):
            batch = list(alike)
            results = generator.generate_batch(
                list(map(encoder.tokenizer.convert_ids_to_tokens, batch)),
                max_batch_size=16 if ON_GPU else 4,
                asynchronous=True,
                beam_size=WIDTH,
                num_hypotheses=K,
                max_length=encoder.longest_answer + 1,
                length_penalty=0,
                include_prompt_in_result=False,
            )
            pending |= dict(zip(batch, results, strict=True))
        return [pending[prompt].result().sequences_ids for prompt in prompts]

    return _timed_peer(answers, encoder, dict(enumerate(instances)))


def _timed_peer(
    answers: Callable[[list[Tokens]], list[list[list[int]]]], encoder: Encoder, instances: dict[int, Instance]
) -> Work:
    """A peer's time leaves out tokenising and cleaning up, which llmsub's includes."""
    prompts, meter = list(map(encoder.prompt, instances.values())), Meter()
    answers([encoder.prompt(_WARM_UP)])
    meter.start()
    found = answers(prompts)
    work = meter.work(len(instances))
    lists = {
        place: _cleaned(instances[place], tokens, encoder)
        for place, tokens in zip(instances, found, strict=True)
    }
    return replace(work, outputs=lists)


def _cleaned(instance: Instance, answers: list[list[int]], encoder: Encoder) -> list[str]:
    target, lemmas = TargetWord(instance, encoder.language), {}
    for tokens in answers:
        word = encoder.substitute(tuple(token for token in tokens if token != encoder.end_token))
        if word and (name := target.identify(word)):
            lemmas.setdefault(name, target.lemma(word))
    return list(lemmas.values())


def _judged(outcome: Outcome, ours: Lists, instances: Sequence[Instance]) -> Outcome:
    lists: Lists = outcome.work.outputs
    # A peer's list is shorter where it holds the target or a variant.
    agreement = fmean(words == ours[place][: len(words) or None] for place, words in lists.items())
    oot = oot_of(lists, instances) if len(lists) == len(instances) else ""
    return replace(outcome, notes={"same list": f"{agreement:.0%}", "oot": oot})


def _encoder(checkpoint: str) -> Encoder:
    manifest = Manifest.read(checkpoint)
    tokenizer = ModelSource(checkpoint).load_tokenizer()
    return Encoder(tokenizer, manifest.template, manifest.max_length, manifest.language)


def _converted_for_ctranslate2(checkpoint: str, folder: str) -> str:
    from ctranslate2.converters import TransformersConverter

    source, whole = ModelSource(checkpoint), f"{folder}/whole"  # with an adapter merged in
    source.load_centred(_DTYPE).save_pretrained(whole)
    source.load_tokenizer().save_pretrained(whole)
    return TransformersConverter(whole).convert(f"{folder}/converted")
