#!/bin/bash
# one_machine.sh RECIPE [FLAG...]: train on all visible GPUs of this machine.
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"

enter_environment
command -v deepspeed >/dev/null || fail "DeepSpeed is missing; install it with: pip install '.[deepspeed]'"
training_command "$@"
exec deepspeed --master_port "$(port_for $$)" "${training[@]}"
