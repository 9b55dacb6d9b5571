"""Language codes."""

import re

from llmsub.errors import UserError


def language_code(name: str) -> str:
    """The bare code: "en" for "EN" and "en-US"."""
    match = re.fullmatch(r"([a-z]{2})([-_]\w+)*", name.lower())
    if not match:
        raise UserError(f"give the language as a two-letter code, such as en or es, not {name!r}")
    return match[1]
