"""Scorers and benchmark runs for lexical substitution and simplification."""
