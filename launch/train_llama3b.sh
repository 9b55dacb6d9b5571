#!/bin/bash
# Train OpenLLaMA 3B on this machine. Arguments go to the trainer.
exec "$(dirname "$0")/one_machine.sh" llama3b "$@"
