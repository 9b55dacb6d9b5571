"""What llmsub knows about words: lemmas and inflection, for English."""

from llmsub.lexicon.target_word import TargetWord

__all__ = ["TargetWord"]
