"""What to settle before a job waits in a queue: its settings, its files and its memory."""
