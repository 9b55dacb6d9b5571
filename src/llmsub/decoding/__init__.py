"""Finding substitutes: beam search, written lists, and the scoring of given candidates."""
