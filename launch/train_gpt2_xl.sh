#!/bin/bash
# Train GPT-2 XL on this machine. Arguments go to the trainer.
exec "$(dirname "$0")/one_machine.sh" gpt2-xl "$@"
