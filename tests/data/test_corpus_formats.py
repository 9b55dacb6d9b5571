"""Each corpus's format on a few made-up rows, in a file whose name gives nothing away."""

import json

import pytest

from llmsub import Instance, UserError
from llmsub.data import load

COINCO = """<document><sent MASCfile="story.txt" MASCsentID="s-r3">
<targetsentence>
  Big ideas, big-time.
</targetsentence><tokens>
<token id="1" wordform="Big" lemma="big" posMASC="JJ" problematic="yes" />
<token id="XXX" wordform="ideas" />
<token id="2" wordform="big" lemma="big" posMASC="JJ" problematic="no"><substitutions>
  <subst lemma="huge" freq="1" /><subst lemma="big" freq="1" /><subst lemma="major" freq="2" />
</substitutions></token></tokens></sent></document>"""

SEMEVAL = """<corpus><lexelt item="stand.n.v"><instance id="9">
<context>&quot;AT&amp;amp;T&#8221 ; cafÃ© <head>stood</head> still .</context>
</instance></lexelt></corpus><corpus></corpus>"""

SWORDS = {
    "contexts": {"c": {"context": "Hi:\n\t\tbig or big?", "extra": {"coinco_ids": ["story.txt:s-r3"]}}},
    "targets": {"t": {"context_id": "c", "target": "big", "offset": 13, "pos": "ADJ"}},
    "substitutes": {word: {"target_id": "t", "substitute": word} for word in ("fat", "huge", "red")},
    "substitute_labels": {"fat": ["TRUE", "UNSURE"], "huge": ["TRUE", "TRUE"], "red": ["FALSE", "UNSURE"]},
}

TWSI = """context_id\ttarget\ttarget_pos\ttarget_position\tgolden_related\tcontext
5\tcup\tn\t11,15\tbowl:1, tea mug:4\t"\\""Café\\""  cups ! "
"""

CASES = {
    "coinco": (
        COINCO,
        Instance(
            "Big ideas, big-time.", 11, 14, "2", "big", "adjective", {"major": 2, "huge": 1}, "story.txt:s-r3"
        ),
    ),
    "semeval07": (
        SEMEVAL,
        Instance('"AT&T” café stood still .', 12, 17, "9", "stand", "verb", {"stay": 2, "hold on": 1}),
    ),
    "melamud": (
        "stand.n.v\t9\t3\t&gt; didn n't stand .",
        Instance("> did n't stand .", 10, 15, "9", "stand", "verb", {"stay": 2, "hold on": 1}),
    ),
    "swords": (
        json.dumps(SWORDS),
        Instance(
            "Hi: big or big?", 11, 14, "t", None, "adjective", {"huge": 1, "fat": 0.5}, "story.txt:s-r3"
        ),
    ),
    "twsi": (TWSI, Instance('"Café"  cups !', 8, 12, "5", "cup", "noun", {"tea mug": 4, "bowl": 1})),
    "genesis": (
        "big.ADJ\t4\t[2]\tbig or big\thuge red\thuge::1.0 very_large::3.0 pn::1.0",
        Instance("big or big", 7, 10, "4", "big", "adjective", {"very large": 3, "huge": 1}),
    ),
    "tsar": (
        '"It is vast."\tvast\thuge\tbig \tvast\tbig\t',
        Instance('"It is vast."', 7, 11, "1", substitutes={"big": 2, "huge": 1}),
    ),
    "benchls": (
        "vast or Vast .\tvast\t2\t2:huge\t1:very big\t2:wide",
        Instance("vast or Vast .", 8, 12, "1", substitutes={"very big": 1, "huge": 0.5, "wide": 0.5}),
    ),
    "lexmturk": (
        'English Wikipedia Sentence\tWord\tMturk labels\n"Vast , vast ."\tvast\thuge\t big\tbig\t\t',
        Instance("Vast , vast .", 0, 4, "2", substitutes={"big": 2, "huge": 1}),
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("content", "expected"), CASES.values(), ids=CASES)
def test_the_format_is_recognised_and_read(write, content, expected, encoding):
    write("stand.n.v 9 :: stay 2;pn 2;hold on  1;\n", "any.gold")
    [instance] = load(write(content.replace("\n", "\r\n").encode(encoding)))
    assert instance == expected
    assert list(instance.substitutes) == list(expected.substitutes)


@pytest.mark.parametrize("name", ["melamud", "twsi", "genesis", "tsar", "benchls", "lexmturk"])
def test_a_short_row_is_reported_by_line(write, name):
    rows = [*CASES[name][0].splitlines(), "only one cell"]
    with pytest.raises(UserError, match=rf"data\.txt:{len(rows)}: expected .*separated by tabs"):
        load(write("\n".join(rows)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (COINCO[:-20], "not well-formed XML"),
        (
            COINCO.replace('wordform="big"', 'wordform="small"'),
            ":2: the token 'small' is not in its sentence",
        ),
        (SEMEVAL.replace("<head>", ""), ":1: expected a <context> with the target in <head>"),
        (json.dumps(SWORDS)[:-20], ":1: not valid JSON"),
        (json.dumps({"contexts": {}}), "not laid out like a SWORDS file"),
        ("it is vast\tvast\t9\t1:big", ":1: there is no token 9"),
    ],
)
def test_damage_is_explained(write, content, message):
    with pytest.raises(UserError, match=message):
        load(write(content))
