#!/bin/bash
# node.sh SCRIPT [FLAG...]: the one task of a node. Starts a rank for each GPU that the node was granted.
set -euo pipefail

IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-}"
ranks=$((${#gpus[@]} ? ${#gpus[@]} : ${SLURM_GPUS_ON_NODE:-0}))
ranks=$((ranks ? ranks : 1))
threads=$((${SLURM_CPUS_PER_TASK:-1} / ranks))
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$((threads ? threads : 1))}

# In the home folder these caches are slow, and a killed job's lock files stall the next job.
caches=$(mktemp -d -t "llmsub-$SLURM_JOB_ID.XXXXXX")
trap 'rm -rf "$caches"' EXIT
export TORCH_EXTENSIONS_DIR=$caches/extensions TRITON_CACHE_DIR=$caches/triton
mkdir "$TORCH_EXTENSIONS_DIR" "$TRITON_CACHE_DIR"

# After SIGTERM the ranks save. SLURM decides how long they have, not this shell or torchrun's 30 seconds.
trap : TERM
torchrun --nnodes "$SLURM_JOB_NUM_NODES" --node-rank "$SLURM_NODEID" --nproc-per-node "$ranks" \
    --master-addr "$MASTER_ADDR" --master-port "$MASTER_PORT" --shutdown-timeout 3600 "$@"
