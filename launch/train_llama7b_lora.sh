#!/bin/bash
# Train a LoRA adapter for LLaMA-7B on this machine. Arguments go to the trainer.
exec "$(dirname "$0")/one_machine.sh" llama7b-lora "$@"
