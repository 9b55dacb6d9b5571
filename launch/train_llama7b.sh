#!/bin/bash
# Train LLaMA-7B on this machine. Arguments go to the trainer.
exec "$(dirname "$0")/one_machine.sh" llama7b "$@"
