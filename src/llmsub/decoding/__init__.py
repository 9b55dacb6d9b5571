"""Finding substitutes: beam search, and the scoring of given candidates."""
