#!/bin/bash
# sbatch [--array=1-N] slurm/evaluate.sh CHECKPOINT... FLAG...: `llmsub-eval run`, shared among the tasks.
#SBATCH --job-name=llmsub-evaluate
#SBATCH --nodes=1 --ntasks-per-node=1 --gres=gpu:1 --cpus-per-task=4 --mem=48G
#SBATCH --time=4:00:00 --requeue
#SBATCH --output=%x-%j.out --open-mode=append
set -euo pipefail

# sbatch runs a copy of this file; SLURM knows where the original is.
original=$(scontrol show job "${SLURM_JOB_ID:?submit this script with sbatch}" | sed -n 's/^ *Command=//p' | sort -u)
common=$(dirname "${original%%.sh[[:space:]]*}")/../launch/common.sh
[[ -e $common ]] || common=$SLURM_SUBMIT_DIR/launch/common.sh # --chdir misleads it
# shellcheck source=launch/common.sh
source "$common"

first=${SLURM_ARRAY_TASK_MIN:-1} tasks=${SLURM_ARRAY_TASK_COUNT:-1}
((${SLURM_ARRAY_TASK_MAX:-1} - first + 1 == tasks)) || fail "give the array as a plain range, such as --array=1-$tasks"

enter_job_environment
exec llmsub-eval run "$@" --shard "$((${SLURM_ARRAY_TASK_ID:-1} - first + 1))/$tasks"
