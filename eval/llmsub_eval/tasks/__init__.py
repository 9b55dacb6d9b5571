"""What a checkpoint is asked on each kind of benchmark, and how its answers are submitted and scored."""
