"""`llmsub data`: list, download and inspect data."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from llmsub.cli.shell import JsonFlag, new_app, print_json, print_table
from llmsub.data import PROTOCOLS, corpus_file, stream
from llmsub.data.corpora import CORPORA, Corpus
from llmsub.data.downloads import data_folder, downloads, fetch_wordnet
from llmsub.data.formats.record import to_record
from llmsub.data.sources import corpora_behind
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.prompts import Template, template_from
from llmsub.training.recipe import read_recipe_file

app = new_app("List, download and inspect data.")


@app.command("list")
def list_names(as_json: JsonFlag = False) -> None:
    """List the protocols and corpora that DATA can name."""
    protocols = [
        {
            "protocol": name,
            "language": protocol.language,
            "description": protocol.description,
            "test": protocol.test,
            "train": list(protocol.train),
        }
        for name, protocol in PROTOCOLS.items()
    ]
    corpora = [
        {
            "corpus": name,
            "splits": list(corpus.parts),
            "credit": corpus.credit,
            "licence": corpus.licence,
            "fetched": _is_fetched(corpus),
        }
        for name, corpus in CORPORA.items()
    ]
    if as_json:
        for record in (*protocols, *corpora):
            print_json(record)
        return
    for records in (protocols, corpora):
        print_table(list(records[0]), (list(map(_cell, record.values())) for record in records))
        print()
    print(f"Corpora are kept in {data_folder()}; set LLMSUB_DATA to choose another folder.")


@app.command()
def fetch(names: Annotated[list[str], typer.Argument(help="Protocols or corpora.")]) -> None:
    """Download what is missing, verify checksums, and print where the files are."""
    corpora = []
    for name in names:
        if not (needed := corpora_behind(name)):
            raise UserError(f"{name} is a local path; `llmsub data list` gives the names to fetch")
        corpora += needed
    for file in _files_of(corpora):
        print(corpus_file(file))
    if CORPORA["wordnet"] in corpora:
        fetch_wordnet()
        print("WordNet is in place.")


@app.command()
def show(
    data: Annotated[str, typer.Argument(help="A file, NAME or NAME:SPLIT.")],
    as_json: JsonFlag = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Show only the first N.", metavar="N")] = None,
    template: Annotated[
        str | None,
        typer.Option(help="Add the prompt of this template, or of this recipe file's.", metavar="NAME"),
    ] = None,
) -> None:
    """Print instances as llmsub reads them."""
    wording = _template(template) if template else None
    language = next((corpus.language for corpus in corpora_behind(data)), "en")
    for instance in islice(stream(data), limit):
        record = to_record(instance)
        if wording:
            record["prompt"] = wording.render_prompt(instance, language)
            record["training"] = _taught(wording, instance, language)
        if as_json:
            print_json(record)
        else:
            _print_plainly(record)


def _template(name: str) -> Template:
    if Path(name).suffix not in (".yaml", ".yml"):
        return template_from(name)
    if not (template := read_recipe_file(Path(name)).get("template")):
        raise UserError(f"{name} has no `template:` with a name after it or its keys indented below it")
    return template_from(template)


def _taught(template: Template, instance: Instance, language: str) -> list[str]:
    """Each form that training sees, with the best substitute or the ranked list."""
    gold, forms = list(instance.substitutes), []
    if gold and template.completion:
        forms.append(template.render_prompt(instance, language) + template.render_completion(gold[0]))
    if gold and template.list_completion:
        forms.append(template.render_prompt(instance, language, for_list=True) + template.render_list(gold))
    return forms


def _files_of(corpora: list[Corpus]) -> list[str]:
    folders = {folder for corpus in corpora for folder in corpus.folders or ()}
    return [file for file in downloads() if file.partition("/")[0] in folders]


def _is_fetched(corpus: Corpus) -> bool | None:
    """Unknown for WordNet, as asking NLTK would take longer than all the rest."""
    if corpus.folders is None:
        return None
    return all((data_folder() / file).exists() for file in _files_of([corpus]))


def _cell(value: object) -> object:
    if value is None:
        return "?"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else value


def _print_plainly(record: dict[str, Any]) -> None:
    """A block for each instance, as a table could not be printed before its last row was read."""
    text = record["text"]
    print(f"{record['id']}: {text[: record['start']]}*{record['target']}*{text[record['end'] :]}")
    substitutes = ", ".join(f"{word}:{round(weight, 3):g}" for word, weight in record["substitutes"].items())
    details = {**record, "substitutes": substitutes}
    for name in ("lemma", "pos", "substitutes", "prompt"):
        if details.get(name):
            print(f"    {name}: {details[name]}")
    for form in record.get("training", ()):
        print(f"    training: {form}")
