"""The papers' templates word for word, and users' own."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from llmsub import Instance, Substituter, UserError, marked_targets
from llmsub.instance import locate
from llmsub.prompts import TEMPLATES, template_from
from llmsub.prompts.encoder import Encoder
from llmsub.training.collator import collate
from llmsub.training.examples import Examples
from tiny import FAMILIES

GOLD = [
    "start",
    "commence",
    "open",
    "bring about",
    "carry on",
    "initiate",
    "introduce",
    "originate",
    "restart",
    "try",
]
BEGIN = Instance("let me begin again.", 7, 12)

INFO = (
    'at position 3 in the sentence, "let me begin again.", the verb "begin", derived from the lemma "begin"'
)
SYNONYMS = (
    ' with synonyms "commence", "get", "get down", "lead off", "set about", "set out", "start", "start out"'
)
TEN = (
    '"start", "commence", "open", "bring about", "carry on", "initiate", "introduce", "originate",'
    ' "restart", "try".'
)
TABLE_1 = [
    ("basep", False, 'the "begin" in the sentence "let me begin again." can be substituted with "start".'),
    ("infop", False, f'{INFO}, can be substituted with "start".'),
    ("augp", True, f"{INFO}, can be substituted with {TEN}"),
    ("augp", False, f'{INFO}, can be best substituted with "start".'),
    ("exp", True, f"{INFO}{SYNONYMS}, can be substituted with {TEN}"),
    ("exp", False, f'{INFO}{SYNONYMS}, can be best substituted with "start".'),
]


def target_in(text, target, **known):
    return Instance(text, *locate(text, target), **known)


@pytest.fixture(scope="module", params=FAMILIES)
def tokenizer(request, pretrained):
    return AutoTokenizer.from_pretrained(pretrained(request.param))


@pytest.mark.parametrize(("name", "for_list", "row"), TABLE_1)
def test_each_row_of_table_1(request, tokenizer, name, for_list, row):
    if name == "exp":
        request.getfixturevalue("wordnet")
    encoder = Encoder(tokenizer, TEMPLATES[name], 512)

    pair = encoder.list_pair(BEGIN, [*GOLD, "eleventh"]) if for_list else encoder.pairs(BEGIN, ["start"])[0]

    assert tokenizer.decode(pair[0][1:] + pair[1][:-1]) == row
    assert tokenizer.decode(pair[0]).endswith('with "')


def test_the_posters_instruction_and_list():
    template, instance = TEMPLATES["lsllama"], target_in("It is the prototype.", "prototype")
    asked = (
        "Respond with a list of different, simpler synonyms of the complex word in the given context."
        " ### Complex Word: prototype ### Sentence: It is the prototype. ### Response:"
    )
    assert template.render_prompt(instance, for_list=True) == asked
    assert template.render_prompt(instance) == asked.replace("list of", "list of ten")
    assert template.render_list(["model", "sample"]) == " ['model', 'sample']"
    for name, wording in {"synonyms": "synonyms of", "replace": "words to replace"}.items():
        other = TEMPLATES[f"lsllama-{name}"].render_prompt(instance, for_list=True)
        assert other == asked.replace("different, simpler synonyms of", wording)


@pytest.mark.parametrize("name", ["basep", "infop", "augp", "lsllama"])
@pytest.mark.parametrize("word", ["start", "it's", "3rd", "école", "{text}", "<|endoftext|>", "give up"])
def test_labels_decode_to_exactly_the_completion(tokenizer, name, word):
    encoder = Encoder(tokenizer, TEMPLATES[name], 512)
    (example,) = Examples([target_in("Say go now.", "go", substitutes={word: 2, "run": 1})], encoder).whole
    batch = collate([example])

    answers = []
    for pair, prompt in enumerate(example["prompts"]):
        *labels, last = batch["labels"][batch["label_pairs"] == pair].tolist()
        assert last == encoder.end_token and not set(labels) & set(tokenizer.all_special_ids)
        answers.append(tokenizer.decode([*prompt, *labels]).removeprefix(tokenizer.decode(prompt)))

    lists = {"augp": [f'{word}".', f'{word}", "run".'], "lsllama": [f" ['{word}', 'run']"]}
    assert answers == lists.get(name, [f'{word}".', 'run".'])


@pytest.mark.parametrize(
    ("text", "target", "described"),
    [
        ("They will book a room.", "book", "3 verb book"),
        ("She read the books twice.", "books", "4 noun book"),
        ('"Running late," he said.', "Running", "1 verb run"),
        ("They   gave up at noon.", "gave up", "2 verb give up"),
        ("A bigger house.", "bigger", "2 adjective big"),
    ],
)
def test_position_part_of_speech_and_lemma_are_derived(text, target, described):
    template = template_from({"prompt": "{position} {pos} {lemma}|{text}", "completion": " {substitute}"})
    assert template.render_prompt(target_in(text, target)).partition("|")[0] == described


def test_what_a_user_gives_is_not_derived_and_other_languages_are_not_tagged():
    infop = TEMPLATES["infop"]
    given = infop.render_prompt(target_in("They will book it.", "book", pos="noun", lemma="Book"))
    assert 'the noun "book", derived from the lemma "Book"' in given
    spanish = infop.render_prompt(target_in("Dos casas.", "casas"), "es")
    assert 'the word "casas", derived from the lemma "casas"' in spanish


def test_exp_without_synonyms_reads_like_augp(wordnet):
    instance = target_in("They blorfed it.", "blorfed")
    assert TEMPLATES["exp"].render_prompt(instance) == TEMPLATES["augp"].render_prompt(instance)


def test_too_many_synonyms_are_cut_like_context(wordnet, tokenizer):
    prompt = Encoder(tokenizer, TEMPLATES["exp"], 200).prompt(target_in("They break it.", "break"))
    assert len(prompt) < 200
    assert '"They break it."' in tokenizer.decode(prompt) and '"interrupt"' in tokenizer.decode(prompt)


@pytest.mark.parametrize(
    ("written", "has_ended", "words"),
    [
        (" ['a', 'b c']", True, ["a", "b c"]),
        (" ['it's', 'dogs'', ''tis']", True, ["it's", "dogs'", "'tis"]),
        (" ['a', \"it's\",'b']", True, ["a", "it's", "b"]),
        (" ['a', 'b'] and so on, 'c', 'd'", False, ["a", "b"]),
        (" ['a', 'b', 'comm", False, ["a", "b"]),
        (" ['a', 'b'", True, ["a", "b"]),
        (" ['', '--', 'a\nb', 'c']", True, ["c"]),
        (" ['", True, []),
        ("", True, []),
    ],
)
def test_lists_as_models_write_them(written, has_ended, words):
    assert TEMPLATES["lsllama"].parse_list(written, has_ended) == words


@given(st.text("ab '\",[]\n\\", max_size=30), st.booleans())
def test_parsing_a_list_never_fails(written, has_ended):
    words = TEMPLATES["lsllama"].parse_list(written, has_ended)
    assert all(word in written and word == word.strip() != "" for word in words)


@given(
    st.lists(st.from_regex(r"[a-z]+([ '-][a-z]+)?", fullmatch=True)), st.sampled_from([", ", "\n", " or "])
)
def test_a_rendered_list_reads_back(words, separator):
    own = template_from(
        {"prompt": "{text} {target}:", "list_completion": " {substitutes}", "separator": separator}
    )
    for template in (TEMPLATES["lsllama"], own):
        assert template.parse_list(template.render_list(words), True) == words


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt": "{text} {word}"}, r"no field \{word\}; it may use text, target"),
        ({"prompt": "{text} {target.__class__}"}, "no field"),
        ({"prompt": "{text:>9999} {target}"}, "no field"),
        ({"prompt": "{text} {target} {"}, "lone brace"),
        ({"prompt": "{text} means"}, "both"),
        ({"prompt": "{text} {target}: "}, "ends in a space"),
        ({"completion": {"substitute": None}}, "put it in quotes"),
        ({"completion": " {substitutes}"}, r"\{substitute\} once"),
        ({"completion": None}, "needs a `prompt`, and a `completion`"),
        ({"promt": "x"}, "not one of its keys"),
        ({"list_length": 3}, "no effect"),
    ],
)
def test_a_faulty_template_is_refused_before_anything_is_loaded(command, tmp_path, change, message):
    template = {"prompt": "{text} {target}:", "completion": " {substitute}"} | change
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(
        json.dumps({"model": "absent", "data": "absent", "output_dir": "o", "template": template})
    )

    with pytest.raises(UserError, match=message):
        template_from(template)
    assert "template" in command("llmsub", "train", "--config", recipe)[2]


def test_a_recipes_own_template_is_shown_trained_and_saved(command, pretrained, tiny_data, tmp_path):
    recipe, run = tmp_path / "recipe.yaml", tmp_path / "run"
    recipe.write_text(
        'template:\n  prompt: "{before}[{target}]{after} {{{pos}}}:"\n  completion: " {substitute}!"\n'
        "max_steps: 1\nvalidation_size: 0\n"
    )
    shown = command("llmsub", "data", "show", tiny_data, "--template", recipe, "--limit", 1, "--json")[1]
    flags = ["--model", pretrained("gpt2"), "--data", tiny_data, "--output_dir", run]
    assert command("llmsub", "train", "--config", recipe, *flags)[0] == 0
    recipe.unlink()

    saved = Substituter.from_pretrained(run).encoder.template.render_prompt(
        Instance("Let me begin again.", 7, 12)
    )
    assert saved == json.loads(shown)["prompt"] == "Let me [begin] again. {verb}:"
    assert json.loads(shown)["training"] == [f"{saved} start!"]


@pytest.mark.parametrize(
    ("marked", "text", "cue"),
    [
        ("He sat on the *bank* of the river, far from his bank.", "He sat on the bank of the river,", "bank"),
        ("He sat on the bank of the river, far from his *bank*.", "far from his bank.", "bank"),
        ("A very *very* old man.", "A very very old man.", 'very in "A very [very] old man."'),
        ("He sat on\r\n  the *bank*.", "He sat on the bank.", "bank"),
    ],
)
def test_the_default_prompt_parts_a_target_from_its_twins(marked, text, cue):
    assert (
        TEMPLATES["default"].render_prompt(*marked_targets(marked))
        == f"{text}\nIn this sentence, {cue} means"
    )
