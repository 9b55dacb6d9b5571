"""The benchmarks' own gold and submission files, read as their official programs read them."""
