"""Each step of post-processing, and the scores before and after."""

import json

import pytest
import torch
from transformers import AutoTokenizer, BertModel

from llmsub import Instance, Substitute, Substituter, UserError
from llmsub.lexicon.target_word import TargetWord
from llmsub.postprocessing.choice import DEFAULT_RERANKER
from llmsub.postprocessing.steps import Postprocessor

BEGAN = Instance("They began the work.", 5, 10)


def stages(steps, written, k=10, instance=BEGAN, reranker=DEFAULT_RERANKER):
    decoded = [Substitute(word, word, -rank / 100) for rank, word in enumerate(written)]
    return Postprocessor(steps, reranker).stages(TargetWord(instance, "en"), decoded, k)


def lemmas(words):
    return [word.lemma for word in words]


def test_lemmatising_merges_variants_and_drops_the_targets_own():
    before, after = stages("lemmatise", ["started", "begins", "Start", "opened"])
    assert lemmas(before) == ["started", "begins", "Start", "opened"]
    assert after == [Substitute("started", "start", 0), Substitute("opened", "open", -0.03)]


def test_the_filter_drops_only_words_known_to_be_another_part_of_speech():
    _, after = stages("pos", ["quickly", "start", "onset", "kick off", "blorf"])
    assert lemmas(after) == ["start", "kick off", "blorf"]


def test_the_cut_keeps_neighbours_in_wordnet_and_the_fallback_restores_the_rest_in_order(wordnet):
    _, cut, filled = stages("fallback,cut", ["eat", "commence", "sleep", "set about", "banana"], k=4)
    assert lemmas(cut) == ["commence", "set about"]
    assert lemmas(filled) == ["commence", "set about", "eat", "sleep"]
    assert lemmas(stages("cut", ["eat"], instance=Instance("blorf", 0, 5))[1]) == ["eat"]


def test_reranking_sorts_the_first_ten_by_score_and_the_similarity_of_their_sentences(reranker):
    written = ["a very long way to say it", *(f"word {number}" for number in range(11))]
    tokenizer, model = AutoTokenizer.from_pretrained(reranker), BertModel.from_pretrained(reranker)

    def vector(word):
        return model(**tokenizer(f"They {word} the work.", return_tensors="pt")).last_hidden_state.mean(1)

    def cost(word):
        return (
            written.index(word) / 100 + (1 - torch.cosine_similarity(vector("began"), vector(word))).log() / 4
        )

    expected = sorted(written[:10], key=cost)
    assert expected != written[:10]
    assert lemmas(stages("rerank", written, k=12, reranker=reranker)[1]) == expected + written[10:]


def test_mistakes_are_named(checkpoint):
    with pytest.raises(UserError, match="no post-processing step 'lemma'"):
        Substituter.from_pretrained(checkpoint, postprocess=["lemma"])
    with pytest.raises(UserError, match="cannot load the reranker"):
        Substituter.from_pretrained(checkpoint, postprocess="rerank", reranker="absent/encoder")
    with pytest.raises(UserError, match="only English"):
        Substituter.from_pretrained(checkpoint, postprocess="pos", language="es").suggest(
            "Dos casas.", "casas"
        )


def test_suggest_gives_the_last_stage(command, checkpoint):
    flags = ["--model", checkpoint, "--json", "--postprocess", "lemmatise,pos", "--postprocess", "fallback"]
    found = json.loads(command("llmsub", "suggest", "The *children* ran home.", *flags)[1])["substitutes"]
    assert (len(found), found[0]["text"], found[0]["lemma"]) == (10, "kids", "kid")


def test_a_run_reports_before_and_after_each_step(command, checkpoint, reranker, tmp_path):
    flags = [
        "--benchmark",
        "sample",
        "--limit",
        2,
        "--output_dir",
        tmp_path,
        "--reranker",
        reranker,
        "--json",
    ]
    _, output, errors = command("llmsub-eval", "run", checkpoint, "--postprocess", "rerank,lemmatise", *flags)

    results = list(map(json.loads, output.splitlines()))
    posts = [result["signature"].partition("|post:")[2].partition("|")[0] for result in results]
    assert posts == ["as-written", "lemmatise", "lemmatise+rerank"], errors
    assert command("llmsub-eval", "compare", results[0]["folder"], tmp_path)[0] == 0
