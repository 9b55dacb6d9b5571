"""Many checkpoints on many benchmarks, shared among workers, doing only what is missing."""
