import csv
import json
import logging

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmsub import Instance, UserError
from llmsub.data import lines, load, stream
from llmsub.data.formats.record import FIELDS, to_record

words = st.sampled_from(["null", "None", "NA", "nan", "true", "7", "set off", "café", "大"])
surroundings = st.text("ab é\"',;\t\n{\\“😀", max_size=12)


@st.composite
def instances(draw):
    before, after = f"{draw(surroundings)} ".lstrip(), f" {draw(surroundings)}."
    substitutes = draw(st.dictionaries(words, st.integers(1, 9) | st.floats(0.01, 1), max_size=3))
    return Instance(
        f"{before}begin{after}",
        len(before),
        len(before) + len("begin"),
        id=draw(words),
        lemma=draw(st.sampled_from([None, "begin"])),
        pos=draw(st.sampled_from([None, "verb"])),
        substitutes=substitutes,
        sentence_id=draw(st.none() | words),
    )


def as_table(examples):
    yield FIELDS
    for example in examples:
        typed = ", ".join(f"{word}:{weight}" for word, weight in example.substitutes.items())
        yield [(to_record(example) | {"substitutes": typed}).get(name) for name in FIELDS]


def save_workbook(path, *sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


@given(st.lists(instances(), min_size=1, max_size=4))
def test_json_lines_read_back_equal(tmp_path_factory, examples):
    path = tmp_path_factory.mktemp("own") / "file"
    path.write_text("\n".join(json.dumps(to_record(example)) for example in examples))
    assert load(path) == examples


@given(st.lists(instances(), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_text_tables_read_back_equal(tmp_path_factory, examples, separator):
    examples = [example for example in examples if "\t" not in example.text or "\n" not in example.text]
    examples.append(Instance("Let me begin.", 7, 12, id="last"))
    path = tmp_path_factory.mktemp("own") / "file"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(as_table(examples))
    assert load(path) == examples


@given(st.lists(instances(), min_size=1, max_size=2))
def test_workbooks_read_back_equal(tmp_path_factory, examples):
    assert load(save_workbook(tmp_path_factory.mktemp("own") / "file.xlsx", as_table(examples))) == examples


@given(
    st.lists(st.text('ab ,;:\t"{}[]<>1.', max_size=20), max_size=4), st.sampled_from(["", "sentence,target"])
)
def test_any_text_gives_instances_or_a_message_that_names_the_file(tmp_path_factory, rows, header):
    path = tmp_path_factory.mktemp("own") / "file"
    path.write_text("\n".join([header, *rows]))
    try:
        assert all(instance.target.strip() for instance in load(path))
    except UserError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize(
    "content",
    [
        'sentence,target,substitutes\nLet me begin.,begin,"start:3, commence:1"',
        " Sentence ; TARGET ; Substitutes ;\r\nLet me begin. ; begin ; commence : 1, start : 3 ;\r\n;;;\r\n",
        'My words, 2024\n\nsentence, target, substitutes\n\nLet me begin., begin, "start:3; commence:1"  \n',
        ",sentence,target,substitutes,start\n0,Let me begin.,begin,\"{'start': 3, 'commence': 1}\",7.0",
        "target\tnote\ttext\tsubstitutes\nBegin\tmine\tLet me begin.\tstart:2, begin:5, start:1, commence:1,",
        '{"Sentence": "Let me begin.", "target": "begin", "substitutes": "start:3, commence:1"}',
        '{"text": "Let me begin.", "start": 7, "end": 12, "substitutes": {"commence":1, " start":3, "x":0}}',
    ],
)
def test_files_as_people_write_them(write, content):
    [instance] = load(write(content))
    assert (instance.text, instance.start, instance.end) == ("Let me begin.", 7, 12)
    assert list(instance.substitutes.items()) == [("start", 3), ("commence", 1)]


def test_a_plain_list_gets_falling_weights_and_a_row_its_line_number(write):
    [instance] = load(write("sentence\ttarget\tsubstitutes\n\nLet me begin.\tbegin\tstart, set off, start"))
    assert (instance.id, instance.substitutes) == ("3", {"start": 1, "set off": 0.5})


@pytest.mark.parametrize(
    "sentences", [['"Go," she said.', "He said no."], ['"Go, she said.', 'He said no."'], ['"Go, she said.']]
)
def test_quotation_marks_in_typed_tsv_are_text(write, sentences):
    path = write("sentence\ttarget\n" + "".join(f"{sentence}\tsaid\n" for sentence in sentences))
    assert [instance.text for instance in load(path)] == sentences


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("It is big and big.,big", "occurs 2 times; give its start, one of 6, 14"),
        ("It is small.,big", "not a word of the text"),
        ("It is big.,big,,3", "not at character 3 but at 6"),
        ("It is big.,big,,six", "start must be a whole number"),
        ("It is big.,", "`target` is missing"),
        (",big", "`sentence`. is missing"),
        ("It is big.,big,large:many", "weight of 'large'"),
        ("It is big.,big,large:-1", "weight of 'large'"),
        ("It is big.,big,large:2; huge", "'huge' has no weight"),
        ("It is big.,big,large 2; huge 1", "write them like `start:3"),
        ("It is big.,big,large 0.7; huge 0.3", "write them like `start:3"),
        ("It is big.,big,large (3); huge", "write them like `start:3"),
        ("It is big.,big,1. large; 2. huge", "write them like `start:3"),
        ("It is big.,big,large / huge", "write them like `start:3"),
        ("It is big.,big,#N/A", "spreadsheet error #N/A"),
        ("It is big.,big,[large", "write them like `start:3"),
        ("It is big.,big,,,thing", "part of speech 'thing'"),
        ("It is big.,big,,,,spare", "'spare' has no column heading"),
        ('"It is" big.,big', "quotation marks do not pair up"),
    ],
)
def test_a_bad_row_is_explained(write, row, message):
    with pytest.raises(UserError, match=rf"data\.txt:2: .*{message}"):
        load(write(f"sentence,target,substitutes,start,pos\n{row}\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no instances"),
        ("sentence,target\n", "holds no instances"),
        ("phrase,word\nIt is big.,big", "columns `sentence` and `target`"),
        ("It is big.\tbig\tlarge:3, huge:1", "columns `sentence` and `target`"),
        ("target sentence\ttarget\tsubstitutes\nIt is big.\tbig\tlarge", "columns `sentence` and `target`"),
        ("target sentence\ttarget\nIt is big.\tbig", "columns `sentence` and `target`"),
        ("It is big.\tbig\tlarge\nIt is fast.\tfast\tquick:3, rapid:1", "columns `sentence` and `target`"),
        ('{"text": "Let me begin again.", "start": 8, "end": 12}', "'egin', which cuts through a word"),
        ("sentence,text,target\na,a,a", "two columns give the `text`"),
        ('{"sentence": "a", "text": "a", "target": "a"}', "two keys give the `text`"),
        ('{"text": "It is big.", "start": 0, "end": 2, "target": "big"}', "holds 'It', not the target"),
        ('{"text": "It is big \\ud83d", "target": "big"}', "lacks its other half"),
        ('{"text": "It is big.", "target": "big", "substitutes": [1]}', "must be a list of words"),
    ],
)
def test_a_bad_file_is_explained(write, content, message):
    with pytest.raises(UserError, match=message):
        load(write(content))


def test_good_rows_come_first_and_then_all_bad_ones_together(write):
    good = '{"text": "It is big.", "target": "big"}'
    rows = stream(write("\n".join(["oops", good, "[]", good, good[:-5]])))
    assert [next(rows).id, next(rows).id] == ["2", "4"]
    with pytest.raises(UserError, match=r"3 rows cannot be read:\n.*:1: .*\n.*:3: .*\n.*:5: "):
        next(rows)


@pytest.mark.parametrize("last", ["thing", '"item, thing"'])
def test_an_unclosed_quote_spoils_only_its_own_line(write, last):
    rows = stream(write(f'sentence,target,substitutes\n"Stop it,it\nDo it.,it,that\nSee it.,it,{last}'))
    assert [next(rows).id, next(rows).id] == ["3", "4"]
    with pytest.raises(UserError, match=r"data\.txt:2: the quotation marks do not pair up"):
        next(rows)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("1,000 dollars; thousand", ["1,000 dollars", "thousand"]),
        ("1.5 million, 2nd", ["1.5 million", "2nd"]),
        ("catch 22:3,100 cents:2,1,000 mills:1", ["catch 22", "100 cents", "1,000 mills"]),
        (["12:00", "catch 22"], ["12:00", "catch 22"]),
        ('["12:00", "catch 22"]', ["12:00", "catch 22"]),
        (["start:3", "commence:1"], ["start", "commence"]),
    ],
)
def test_substitutes_may_hold_numbers(write, written, read):
    [instance] = load(write(json.dumps({"text": "It is big.", "target": "big", "substitutes": written})))
    assert list(instance.substitutes) == read


def test_what_is_not_used_is_logged(write, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("llmsub"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "llmsub")
    load(write("A title\nsentence,target,substitutes,Notes\nIt is big.,big,Big;large,mine"))
    for expected in ("1 rows above the header", "columns notes", "1 substitutes that are the target itself"):
        assert expected in caplog.text


def test_the_table_may_be_on_a_later_sheet_below_a_title(tmp_path):
    rows = [["My words"], [], ["Sentence", "Target", "Start"], ["It is 7 or 7.", 7, 11]]
    assert load(save_workbook(tmp_path / "a.xlsx", [["Read me"]], rows)) == [
        Instance("It is 7 or 7.", 11, 12, id="4")
    ]


def test_damaged_and_oversized_workbooks_are_refused(tmp_path, write, monkeypatch):
    path = save_workbook(tmp_path / "a.xlsx", [["sentence", "target"], ["It is big.", "big"]])
    with pytest.raises(UserError, match="not a readable workbook"):
        load(write(path.read_bytes()[:500], "cut.xlsx"))
    monkeypatch.setattr(lines, "MAX_UNPACKED_SIZE", 1000)
    with pytest.raises(UserError, match="unpacks to over"):
        load(path)
