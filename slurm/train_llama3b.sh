#!/bin/bash
#SBATCH --job-name=llmsub-llama3b
#SBATCH --nodes=1 --ntasks-per-node=1 --gres=gpu:4 --cpus-per-task=16 --mem=128G
#SBATCH --time=4:00:00 --signal=B:USR1@600 --requeue
#SBATCH --output=%x-%j.out --open-mode=append

# sbatch runs a copy of this file; SLURM knows where the original is.
original=$(scontrol show job "${SLURM_JOB_ID:?submit this script with sbatch}" | sed -n 's/^ *Command=//p')
job=$(dirname "${original%%.sh[[:space:]]*}")/job.sh
[[ -e $job ]] || job=$SLURM_SUBMIT_DIR/slurm/job.sh # --chdir misleads it
exec "$job" llama3b "$@"
