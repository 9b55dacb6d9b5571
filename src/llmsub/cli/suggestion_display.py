"""The three ways in which `llmsub suggest` prints a list."""

from dataclasses import asdict, dataclass

from llmsub.cli.shell import print_json, print_table
from llmsub.instance import Instance
from llmsub.lexicon.rewriting import rewritten
from llmsub.substitute import Substitute

_GLIMPSE = 30
_PASSAGE = 200


@dataclass(frozen=True)
class Display:
    language: str
    rewrite: bool
    is_document: bool
    """Then the whole text is not repeated for each target."""

    def record(self, instance: Instance, substitutes: list[Substitute]) -> None:
        names = ("id", *(() if self.is_document else ("text",)), "start", "end", "target")
        records = [
            asdict(each) | ({"rewritten": self._in_place(instance, each)} if self.rewrite else {})
            for each in substitutes
        ]
        print_json({name: getattr(instance, name) for name in names} | {"substitutes": records})

    def line(self, instance: Instance, substitutes: list[Substitute]) -> None:
        instance = (instance if self.rewrite else instance.within(0)).unwrapped()
        cells = (self._in_place(instance, each) if self.rewrite else each.text for each in substitutes)
        print(instance.id, instance.target, *cells, sep="\t")

    def table(self, instance: Instance, substitutes: list[Substitute]) -> None:
        rows = [
            (each.text, f"{each.score:.2f}", " ".join(self._in_place(instance, each).split()))
            for each in substitutes
        ]
        print_table((" ".join(instance.target.split()), "score", "in its place"), rows)
        print()

    def _in_place(self, instance: Instance, substitute: Substitute) -> str:
        reach = _GLIMPSE if not self.rewrite else _PASSAGE if self.is_document else len(instance.text)
        shown = instance.within(reach)
        lead = "\N{HORIZONTAL ELLIPSIS}" * (instance.start > reach)
        tail = "\N{HORIZONTAL ELLIPSIS}" * (instance.end + reach < len(instance.text))
        return lead + rewritten(shown, substitute.text, self.language).text + tail
