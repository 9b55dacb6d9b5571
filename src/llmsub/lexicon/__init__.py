"""What llmsub knows about words: lemmas and inflection, for English."""
