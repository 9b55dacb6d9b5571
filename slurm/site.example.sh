# shellcheck shell=bash
# Copy this file to slurm/site.sh, which git ignores, and fill in what your cluster needs.

# sbatch reads these before any job runs: submit through slurm/submit.sh, or source this file first.
# export SBATCH_PARTITION=gpu
# export SBATCH_ACCOUNT=my-project
# export SBATCH_QOS=normal
# export SBATCH_CONSTRAINT=v100-32g   # the recipes assume cards of at least 32 GB

# Without these, a job uses the environment that it was submitted from, or else the checkout's .venv.
# V100s need the CUDA 12.6 build of torch: see docs/distributed.md.
# module load cuda/12.6 gcc/12
# source "$HOME/envs/llmsub/bin/activate"

# Where `llmsub fetch` puts models and data. The compute nodes must see both folders.
# export HF_HOME=/scratch/$USER/huggingface
# export LLMSUB_DATA=/scratch/$USER/llmsub-data

# A folder that replaces a recipe's model: LLMSUB_MODEL_ and the recipe's name.
# export LLMSUB_MODEL_LLAMA7B=/datasets/llama-7b
# export LLMSUB_MODEL_LLAMA7B_LORA=$LLMSUB_MODEL_LLAMA7B

# export TMPDIR=/local/scratch    # a disk in the node, for the compile caches
# export NCCL_SOCKET_IFNAME=ib0   # if NCCL picks the wrong network
# export HF_HUB_OFFLINE=0         # if jobs may download
