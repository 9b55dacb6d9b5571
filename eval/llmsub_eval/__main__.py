"""`llmsub-eval` for launchers: `torchrun -m llmsub_eval run ...`."""

from llmsub_eval.cli import main

main()
