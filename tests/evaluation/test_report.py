"""The report, on results that are made up so that every figure in it is known."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from llmsub_eval.metrics.ratio import Ratio, aggregate
from llmsub_eval.report import scaling, write_report
from llmsub_eval.report.chapters import chapters_of
from llmsub_eval.report.formats import as_csv, as_latex, as_markdown
from llmsub_eval.report.learning import early_stop
from llmsub_eval.report.plotting import panels, saved
from llmsub_eval.report.rows import rows_of
from llmsub_eval.report.scores import score_tables
from llmsub_eval.report.table import Score, Section, Span, Table
from llmsub_eval.result import Result
from llmsub_eval.stored import ITEMS_FILE, ModelFacts, StoredResult

PARAMETERS = {"hub/small": 10**7, "hub/medium": 10**8, "hub/large": 10**9}
POSTER = [f"poster-{name}" for name in ("acc@1", "acc@1@top1", "acc@2@top1", "acc@3@top1")] + [
    f"poster-{name}@{k}" for name in ("map", "potential") for k in (3, 5, 10)
]
SEMEVAL = ["best", "best-m", "oot", "oot-m", "p@1"]
AWKWARD = r"""=1+1 <script>alert("x")</script> | *a* [b](c) $\undefined{$ 5% & #_^~"""


def result(hits=5, signature=(), metrics=("p@1",), facts=(), **settings):
    """Of a run that gets the first `hits` of ten items right."""
    settings = {"model": "hub/small", "seed": 0} | settings
    terms = aggregate([dict.fromkeys(metrics, Ratio(item < hits)) for item in range(10)], scale=100)
    scores = Result({"data": "mine", "split": "test"} | dict(signature), list("0123456789"), terms)
    run = f"/runs/{json.dumps(settings)}"
    model = ModelFacts(run, PARAMETERS.get(settings["model"], 1), settings, train_targets=100, step=4)
    intervals = dict.fromkeys(metrics, (10 * hits - 7, 10 * hits + 8))
    return StoredResult(Path("absent"), run, "mine", True, scores, intervals, replace(model, **dict(facts)))


def untrained(name):
    return result(model=name, facts={"run": name, "settings": {"model": name}, "train_targets": 0, "step": 0})


def with_items(stored, folder, changes=()):
    """Items 0 to 3 are nouns, 3 and 9 want a phrase, and the even ones are seen. The scorer dropped one."""
    items = [
        {
            "id": str(id),
            "text": f"The big dog {id}.",
            "start": 4,
            "end": 7,
            "pos": "noun" if id < 4 else "verb",
            "substitutes": {"large": 2, "very large": 3 if id in (3, 9) else 1},
            "seen": id % 2 == 0,
            "answers": [{"text": "Larger", "lemma": "large"}, {"text": "red", "lemma": "red"}],
        }
        | dict(changes)
        for id in (10, *range(10))
    ]
    folder.mkdir()
    (folder / ITEMS_FILE).write_text("".join(f"{json.dumps(item)}\n" for item in items))
    return replace(stored, folder=folder)


def history(epochs):
    return [
        {"step": 2 * epoch, "epoch": epoch, "eval_loss": 1 / epoch, "eval_p@1": epoch}
        for epoch in range(1, epochs + 1)
    ]


def labels(*results):
    return [row.label for row in rows_of(results)]


def table(folder, name):
    with (folder / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def names_in(folder):
    return {path.name for path in folder.glob("*")}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.addresses = "", set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def page_of(results, folder, title="Title", missing=()):
    return Page(write_report(results, folder, title, missing).read_text(encoding="utf-8"))


def test_seeds_give_a_deviation_and_a_single_run_its_interval(tmp_path):
    seeds = [result(hits, seed=seed) for seed, hits in enumerate((4, 5, 6))]
    page = page_of([*seeds, result(7, lora_rank=8)], tmp_path)
    assert [list(line.values()) for line in table(tmp_path, "mine-test_scores")] == [
        ["small", "3", "50.0", "10.0", "", ""],
        ["small, lora_rank 8", "1", "70.0", "", "63", "78"],
    ]
    assert "50.0 ±10.0" in page.text and "70.0[63.0, 78.0]" in page.text
    assert "over seeds; a single run shows the 95% bootstrap interval" in page.text


def test_labels_leave_out_what_follows_from_other_settings():
    results = [
        result(model=model, learning_rate=rate, zero_stage=stage, train_size=size, data=f"sha {size}")
        for model, rate, stage in (("hub/large", 1e-5, 3), ("hub/small", 1e-4, 1))
        for size in (1000, 200.0)
    ]
    assert labels(*results, untrained("hub/small")) == [
        "small, untrained",
        "small, train_size 200",
        "small, train_size 1000",
        "large, train_size 200",
        "large, train_size 1000",
    ]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({"learning_rate": 1e-5}, {"learning_rate": 1e-4}, "small, learning_rate 0.0001"),
        ({"max_steps": 5}, {"max_steps": 9}, "small, max_steps 9"),
        ({"data": "a"}, {"data": "b"}, "small, data b"),
        ({"model": "a/gpt2"}, {"model": "b/gpt2"}, "b/gpt2"),
        ({"template": '{"prompt": "a"}'}, {"template": '{"prompt": "b"}'}, r"small, template \w{4}"),
        ({"template": '{"name": "mine"}'}, {"template": '{"name": "yours"}'}, "small, yours"),
        ({"note": "a" + "x" * 99}, {"note": "b" + "x" * 99}, r"small, note …x+ \(2\)"),
        ({"signature": {"beam": 5}}, {"signature": {"beam": 50}}, "small, beam 50"),
        ({}, {"signature": {"allow_overlap": 3}}, "small, overlap 3"),
        ({}, {"signature": {"post": "pos+rerank"}}, "small, after rerank"),
    ],
)
def test_runs_that_differ_in_more_than_the_seed_stay_apart(one, other, expected):
    first, second = labels(result(**one), result(seed=1, **other))
    assert first != second and re.fullmatch(expected, second)


def test_what_differs_by_seed_parts_no_row():
    results = [
        result(seed=seed, retrained=True, max_steps=5 + seed, signature={"unanswered": 1 + seed})
        for seed in (0, 1)
    ]
    assert labels(*results) == ["small, retrained"]


def test_a_repeated_seed_is_no_further_sample():
    assert [len(row.runs) for row in rows_of([result(), result()])] == [1]
    copies = [result(facts={"run": f"/{name}/run"}) for name in "ab"]
    assert labels(*copies) == ["small, run a/run", "small, run b/run"]


def test_results_on_other_items_never_share_a_table():
    signatures = [{}, {"limit": 5}, {"split": "validation"}, {"setting": "ranking"}, {"gold": "edited"}]
    chapters = chapters_of([result(seed=seed, signature=each) for seed, each in enumerate(signatures)])
    assert len({chapter.slug for chapter in chapters}) == len({each.title for each in chapters}) == 5


def published(metrics=SEMEVAL, **signature):
    (chapter,) = chapters_of([result(metrics=metrics, signature=signature)])
    return as_markdown(score_tables(chapter)[-1])


def test_published_figures_stand_only_beside_their_test_set():
    whole, sample = published(data="ls07"), published(data="ls07", limit=400)
    assert "| PromptSub+ (gpt2-medium) | \N{EN DASH} | 21.5 ± 0.2 | 35.9 ± 0.4 |" in whole
    assert "Shi et al., Table 2" in whole and "Lexical Substitution as Causal Language Modeling" in whole
    assert "sample" not in whole
    assert "a sample of 400 targets" in sample and "compare only roughly" in sample
    assert "PromptSub" not in published(data="ls07", split="validation")
    assert "PromptSub" not in published(["gap"], data="ls07", setting="ranking")


def test_the_posters_figures_stand_beside_the_posters_metrics():
    (chapter,) = chapters_of([result(metrics=["acc@1", *POSTER], signature={"data": "benchls"})])
    official, poster = score_tables(chapter)
    assert "LSLlama" not in as_csv(official)
    lsllama = list(csv.DictReader(as_csv(poster).splitlines()))[-1]
    assert (lsllama["System"], lsllama["map@3"], lsllama["potential@3"]) == ("LSLlama", "0.5519", "0.942")
    assert "first 500" in poster.caption


def test_a_line_for_each_other_setting_and_a_trend_from_three_sizes(tmp_path):
    rising = [
        result(hits, model=model, template="a") for hits, model in zip((2, 4, 6), PARAMETERS, strict=True)
    ]
    two = [result(model=model, template="b") for model in ("hub/small", "hub/large")]
    write_report([*rising, *two, untrained("hub/small")], tmp_path, "Title")
    assert names_in(tmp_path / "figures") == {"mine-test_parameters.pdf", "mine-test_parameters.png"}
    assert table(tmp_path, "mine-test_trends") == [
        {"section": "Tenfold parameters", "Line": "a", "Points": "3", "p@1": "20.0"}
    ]


def test_compute_follows_each_model_through_its_data_sizes(monkeypatch):
    drawn = {}

    def note(figure, name, caption):
        legend = [text.get_text() for text in figure.legends[0].texts]
        drawn[name] = dict(
            zip(legend, (list(line.get_xdata()) for line in figure.axes[0].lines), strict=True)
        )

    monkeypatch.setattr(scaling, "saved", note)
    results = [
        result(model=model, train_size=size, facts={"train_targets": size, "flops": size * PARAMETERS[model]})
        for model in ("hub/small", "hub/large")
        for size in (10, 20)
    ]
    list(scaling.scaling_exhibits(*chapters_of(results)))
    assert drawn == {
        "mine-test_parameters": {"train_size 10": [1e7, 1e9], "train_size 20": [1e7, 1e9]},
        "mine-test_train_targets": {"small": [10, 20], "large": [10, 20]},
        "mine-test_flops": {"small": [1e8, 2e8], "large": [1e10, 2e10]},
    }


def test_steps_make_a_curve_and_no_rows_of_the_main_table(tmp_path):
    steps = [result(step, facts={"is_step": True, "step": step}) for step in (10, 2)]
    write_report([*steps, result(facts={"history": history(3)})], tmp_path, "Title")
    assert [line["System"] for line in table(tmp_path, "mine-test_scores")] == ["small"]
    assert [line["System"] for line in table(tmp_path, "mine-test_steps")] == [
        "small, step 2",
        "small, step 10",
    ]
    assert {"mine-test_step.pdf", "mine-test_learning.pdf"} <= names_in(tmp_path / "figures")


@pytest.mark.parametrize(
    ("settings", "stop"),
    [({}, 5), ({"num_train_epochs": 5}, None), ({"patience": 0}, None), ({"max_steps": 10}, None)],
)
def test_an_early_stop_is_one_that_cut_the_training_short(settings, stop):
    settings = {"patience": 3, "num_train_epochs": 8} | settings
    assert early_stop(ModelFacts(settings=settings, step=4, history=history(5))) == stop


def test_the_error_view_counts_only_scored_items(tmp_path):
    results = [with_items(result(hits, seed=hits), tmp_path / str(hits)) for hits in (3, 5)]
    write_report(results, tmp_path, "Title")
    scores, counts = table(tmp_path, "mine-test_breakdown")
    kinds = ["all", "noun", "verb", "phrase", "single word", "seen", "unseen"]
    assert [int(counts[kind]) for kind in kinds] == [10, 4, 6, 2, 8, 5, 5]
    assert [float(scores[kind]) for kind in kinds] == pytest.approx([40, 87.5, 100 / 12, 25, 43.75, 50, 30])

    examples = table(tmp_path, "mine-test_examples")
    assert {line["Sentence"] for line in examples if "succeeds" in line["section"]} == {
        f"The big dog {id}." for id in range(3)
    }
    assert "| large (2), very large (1) | **Larger**, red |" in (
        tmp_path / "tables" / "mine-test_examples.md"
    ).read_text(encoding="utf-8")


def test_the_page_stands_alone_and_keeps_text_as_text(tmp_path):
    stored = result(model=AWKWARD, signature={"data": f"../{AWKWARD}"}, facts={"history": history(2)})
    item = {"text": f"The big {AWKWARD}", "substitutes": {AWKWARD: 1}}
    folder = tmp_path / "a 'report'"
    page = page_of([with_items(stored, tmp_path / "r", item)], folder, AWKWARD, [f"cell {AWKWARD}"])
    assert "script" not in page.tags and f"The big {AWKWARD}" in page.text
    assert page.text.index(f"no result: cell {AWKWARD}") < page.text.index("Scores")
    assert "img" in page.tags
    assert all(each.startswith(("#", "data:")) or (folder / each).is_file() for each in page.addresses)
    assert all(re.fullmatch(r"[\w-]+\.\w+", name) for name in names_in(folder / "tables"))


def test_text_stays_text_in_every_table_format():
    lines = [[AWKWARD, [Span("two\nlines")], Score(-1.5, 100)]]
    awkward = Table("name", AWKWARD, ["@a", "b", "c"], [Section("", lines)])

    markdown = Page(MarkdownIt().enable("table").render(as_markdown(awkward)))
    assert markdown.tags == {"table", "thead", "tbody", "tr", "th", "td", "p"}
    assert markdown.text.count(AWKWARD) == 2
    assert list(csv.reader(as_csv(awkward).splitlines())) == [
        ["'@a", "b", "c"],
        [f"'{AWKWARD}", "two lines", "-1.5"],
    ]
    assert (
        r"{*}a{*} {[}b{]}(c) \$\textbackslash{}undefined\{\$ 5\% \& \#\_\textasciicircum{}\textasciitilde{}"
        r" & two lines & $-1.5$ \\"
    ) in as_latex(awkward)


def test_a_legend_keeps_dollars_and_underscores():
    names = ["_first", r"$\undefined$"]
    with panels(1, names) as (figure, _):
        assert saved(figure, "name", "caption").pdf.startswith(b"%PDF")
        assert [text.get_text() for text in figure.legends[0].texts] == names


def test_a_new_report_removes_its_old_files_and_none_of_the_users(tmp_path, caplog):
    write_report([result(), result(signature={"data": "old"})], tmp_path, "Title")
    tables = tmp_path / "tables"
    own = ["notes.md", "old-test_scores.tex", "mine-test_scores.tex", "new-test_scores.csv"]
    for name in own:
        (tables / name).write_text("mine")
    (tables / "copy.csv").write_bytes((tables / "old-test_scores.csv").read_bytes())

    page = page_of([result(9), result(signature={"data": "new"})], tmp_path)
    assert {name for name in names_in(tables) if name.startswith("old")} == {"old-test_scores.tex"}
    assert all((tables / name).read_text() == "mine" for name in own) and (tables / "copy.csv").exists()
    assert table(tmp_path, "mine-test_scores")[0]["p@1"] == "90.0"
    assert "mine-test_scores.tex" in caplog.text and "tables/mine-test_scores.tex" in page.text
    assert "tables/mine-test_scores.tex" not in page.addresses


def test_a_result_of_the_first_format_is_reported_without_torch(tmp_path):
    script = (
        "import sys, pathlib; from llmsub_eval import report, stored;"
        "old, folder = map(pathlib.Path, sys.argv[1:]);"
        "report.write_report([stored.StoredResult.read(old)], folder, 'Title');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, Path(__file__).parent / "format1", tmp_path], check=True)
    assert table(tmp_path, "sample-test-sample3_scores")[0]["best"] == "28.94"
