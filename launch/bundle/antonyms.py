"""Rebuild the package's table of antonyms from WordNet."""

from llmsub.lexicon.flaws import ANTONYMS_FILE
from llmsub.lexicon.wordnet import wordnet, words_of

HEADER = "Opposed senses of WordNet 3.0, either side of a tab. An adjective comes with its similar ones.\n\n"


def side_of(sense):
    senses = [sense, *sense.similar_tos()]
    return ",".join(sorted({word.lower() for each in senses for word in words_of(each)}))


if __name__ == "__main__":
    pairs = {
        tuple(sorted((side_of(sense), side_of(opposite.synset()))))
        for sense in wordnet().all_synsets()
        for lemma in sense.lemmas()
        for opposite in lemma.antonyms()
    }
    comments = [f"# {line}".rstrip() for line in (HEADER + wordnet().license()).splitlines()]
    ANTONYMS_FILE.write_text("\n".join([*comments, *map("\t".join, sorted(pairs)), ""]), "utf-8")
