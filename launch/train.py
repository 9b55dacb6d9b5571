"""`llmsub train` as a script, for the `deepspeed` and `torchrun` launchers."""

import sys

from llmsub.cli.main import app
from llmsub.cli.shell import run_app

if __name__ == "__main__":
    run_app(app, ["train", *sys.argv[1:]])
