import pytest

from llmsub.training.run import train


@pytest.fixture
def run(pretrained, tiny_data, tmp_path):
    """Train a tiny model for a few steps, in a folder of the given name."""

    def run(name="run", family="llama", **settings):
        usual = {"model": pretrained(family), "data": tiny_data, "output_dir": tmp_path / name}
        short = {"max_steps": 6, "global_batch_size": 4, "learning_rate": 1e-3, "validation_size": 0}
        return train(**usual | short | settings)

    return run
