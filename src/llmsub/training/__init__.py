"""Fine-tuning on token forests. `llmsub.training.run.train` is the way in."""
