"""A table as Markdown, LaTeX and CSV. In each, text stays text, whatever it holds."""

import csv
import io
import re
from collections.abc import Callable, Iterable

from llmsub_eval.report.labels import one_line
from llmsub_eval.report.table import Cell, Score, Table

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or the line break before would take them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
    }
)
_LATEX_TABLE = r"""%% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}.
\begin{table*}
\centering\small\renewcommand{\arraystretch}{1.2}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{%(layout)s}
\toprule
%(lines)s
\bottomrule
\end{tabular}}
\caption{%(caption)s}
\label{tab:%(name)s}
\end{table*}
"""


def as_markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    text = line(map(_markdown, table.columns))
    text += line("---:" if is_numeric else ":---" for is_numeric in table.numeric)
    for heading, lines in table.sections:
        if heading:
            text += line([f"*{_markdown(heading)}*", *[""] * len(table.columns[1:])])
        text += "".join(line(map(_markdown, cells)) for cells in lines)
    return f"{text}\n{_markdown(table.caption)}\n"


def as_latex(table: Table) -> str:
    def line(cells: Iterable[Cell]) -> str:
        return " & ".join(map(_latex, cells)) + r" \\"

    lines = [line(table.columns)]
    for heading, cells in table.sections:
        lines.append(r"\midrule")
        if heading:
            lines.append(rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\textit{{{_latex(heading)}}}}} \\")
        lines += map(line, cells)
    layout = "".join(
        r"p{0.3\linewidth}" if wraps else "r" if is_numeric else "l"
        for wraps, is_numeric in zip(table.holding(list), table.numeric, strict=True)
    )
    parts = {"layout": layout, "lines": "\n".join(lines), "caption": _latex(table.caption)}
    return _LATEX_TABLE % (parts | {"name": table.name})


def as_csv(table: Table) -> str:
    """For programs: scores keep their digits, and each kind of spread has a column of its own."""
    names = ["section", *table.columns]
    lines = [
        list(map(_csv_fields, [heading, *cells])) for heading, lines in table.sections for cells in lines
    ]
    fields = [
        (column, part)
        for column in range(len(names))
        for part in ("", " sd", " low", " high")
        if any(line[column].get(part) not in (None, "") for line in lines)
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_csv(names[column] + part) for column, part in fields)
    writer.writerows([line[column].get(part) for column, part in fields] for line in lines)
    return text.getvalue()


FORMATS: dict[str, Callable[[Table], str]] = {"md": as_markdown, "tex": as_latex, "csv": as_csv}


def _markdown(cell: Cell) -> str:
    match cell:
        case Score(value, _, deviation, interval, is_best):
            text = f"**{cell.digits(value)}**" if is_best else cell.digits(value)
            if interval:
                return f"{text} [{', '.join(map(cell.digits, interval))}]"
            return text if deviation is None else f"{text} ± {cell.digits(deviation)}"
        case list():
            return "".join(f"**{_markdown(text)}**" if marked else _markdown(text) for text, marked in cell)
        case str():
            return re.sub(r"[\\`*_\[\]<>|~&$#]", r"\\\g<0>", one_line(cell))
    return "\N{EN DASH}" if cell is None else f"{cell:,}"


def _latex(cell: Cell) -> str:
    match cell:
        case Score(value, _, deviation, interval, is_best):
            text = rf"\mathbf{{{cell.digits(value)}}}" if is_best else cell.digits(value)
            if interval:
                return f"${text}_{{\\,{cell.digits(interval[0])}}}^{{\\,{cell.digits(interval[1])}}}$"
            return f"${text}$" if deviation is None else rf"${text}_{{\pm{cell.digits(deviation)}}}$"
        case list():
            return "".join(rf"\textbf{{{_latex(text)}}}" if marked else _latex(text) for text, marked in cell)
        case str():
            return re.sub(r"([-,'])(?=\1)", r"\1{}", one_line(cell).translate(_LATEX_ESCAPES))  # no ligatures
    return "--" if cell is None else f"{cell:,}"


def _csv_fields(cell: Cell) -> dict[str, object]:
    match cell:
        case Score(value, _, deviation, interval):
            low, high = interval or (None, None)
            parts = {"": value, " sd": deviation, " low": low, " high": high}
            return {part: round(number, 6) for part, number in parts.items() if number is not None}
        case list():
            return {"": _csv("".join(span.text for span in cell))}
    return {"": _csv(cell) if isinstance(cell, str) else cell}


def _csv(text: str) -> str:
    """A spreadsheet would run what begins like a formula."""
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
