#!/bin/bash
# job.sh RECIPE [FLAG...]: the body of every training job. Trains, and requeues the job if it was cut short.
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/../launch/common.sh"

# SLURM warns this shell alone, as USR1 would kill the launchers. The ranks learn of it through this file.
stop_file=$PWD/llmsub-$SLURM_JOB_ID.stop

# To scontrol, the id of an array's last task stands for the whole array.
job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}

ask_to_stop() {
    touch "$stop_file"
    say "warned after $SECONDS s; the ranks will save and stop"
    ((SECONDS > 60)) || say "if that is too soon, submit with a longer --time or a shorter --signal"
}

run_on_all_nodes() {
    # srun takes over neither the job's CPUs (SLURM 22.05) nor, after --export=NONE, this environment.
    srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
        --export=ALL --kill-on-bad-exit=1 "$repo/slurm/node.sh" "$@" &
    local srun=$!
    # Traps run only while the shell is in `wait`, and each of them ends that wait early.
    while kill -0 "$srun" 2>/dev/null; do wait "$srun" || true; done
    wait "$srun"
}

job_has() { [[ $(scontrol show job "$job") =~ [[:space:]]$1 ]]; }

# Requeuing would revive a cancelled job. One that SLURM itself is requeuing needs no help.
is_being_ended() { job_has 'JobState=(COMPLETING|CANCELLED|PENDING|REQUEUE|PREEMPTED|TIMEOUT)'; }

# In a preemption's grace time the ranks get SIGTERM, and their exit looks like a failure.
is_preempted() { job_has 'PreemptTime=[^N]'; }

conclude() {
    local status=$1
    if is_being_ended; then
        say "SLURM is ending this job"
    elif [[ -s $stop_file ]] || { ((status)) && is_preempted; }; then
        say "requeuing, to continue from the last checkpoint"
        scontrol requeue "$job" || fail "could not requeue; submit the same command to continue"
        status=0
    elif ((status)); then
        say "training failed with status $status, for the cause above; the same command continues the run"
    fi
    return "$status"
}

rm -f "$stop_file"
trap 'rm -f "$stop_file"' EXIT
trap ask_to_stop USR1

enter_job_environment
training_command "$@" --stop_file "$stop_file"
nodes=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
MASTER_ADDR=${nodes%%$'\n'*}
MASTER_PORT=$(port_for "$SLURM_JOB_ID")
export MASTER_ADDR MASTER_PORT

say "job $job, start $((${SLURM_RESTART_COUNT:-0} + 1)), on $SLURM_JOB_NODELIST: ${training[*]@Q}"
trap : TERM # the job ends with this shell, so it must outlast the ranks' saving
status=0
run_on_all_nodes "${training[@]}" || status=$?
conclude "$status"
