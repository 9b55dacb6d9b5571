"""Evidence from WordNet: how near a word is to the target's lemma, whatever the sentence."""

from collections.abc import Callable

from llmsub.instance import PartOfSpeech
from llmsub.lexicon.flaws import antonyms
from llmsub.lexicon.wordnet import defining_words, neighbours, sense_shares, synonyms

# The square roots keep a rare sense from counting for nothing.
RELATIONS: dict[str, Callable[[str, str, PartOfSpeech], float]] = {
    "synonym": lambda word, lemma, pos: word in synonyms(lemma, pos),
    "sense": lambda word, lemma, pos: sense_shares(lemma, pos).get(word, 0) ** 0.5,
    "looser": lambda word, lemma, pos: sense_shares(lemma, pos, looser=True).get(word, 0) ** 0.5,
    "neighbour": lambda word, lemma, pos: word in neighbours(lemma, pos),
    "definition": lambda word, lemma, pos: (
        (word in defining_words(lemma, pos)) + (lemma in defining_words(word, pos))
    ),
    "antonym": lambda word, lemma, _: word in antonyms(lemma),
}
