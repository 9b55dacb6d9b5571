"""How common words are, from `wordfreq`."""

from llmsub.errors import UserError


def zipf(phrase: str, language: str = "en") -> float:
    """The decimal logarithm of its occurrences in a billion words: 7 for "the", 3 for "commence"."""
    from wordfreq import zipf_frequency  # slow to import

    try:
        return zipf_frequency(phrase, language)
    except (ImportError, LookupError) as error:
        raise UserError(f"there are no word frequencies for the language {language!r} ({error})") from error
