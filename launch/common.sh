# shellcheck shell=bash
# What the scripts in launch/ and slurm/ share. To be sourced.

repo=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "llmsub: $*" >&2; }

fail() {
    say "$@"
    exit 2
}

# The default site file may be absent; one that was named may not.
read_site_file() {
    local site=${LLMSUB_SITE:-$repo/slurm/site.sh}
    [[ -f $site || -z ${LLMSUB_SITE:-} ]] || fail "LLMSUB_SITE names $site, which is not a file"
    [[ -f $site ]] || return 0
    set -a +u # `module` and `conda activate` read unset variables
    # shellcheck source=/dev/null
    source "$site"
    set +a -u
}

enter_environment() {
    read_site_file
    command -v llmsub >/dev/null || PATH=$repo/.venv/bin:$PATH
    command -v llmsub >/dev/null || fail "llmsub is not on the PATH; activate its environment in slurm/site.sh"
}

# Compute nodes often have no network.
enter_job_environment() {
    enter_environment
    export HF_HUB_OFFLINE=${HF_HUB_OFFLINE:-1}
}

# training_command RECIPE [FLAG...] fills the array `training`.
training_command() {
    training=("$repo/launch/train.py" --config "$repo/launch/recipes/$1.yaml" "${@:2}")
}

# Runs that share a machine need a port each. These lie below the ports that Linux hands out by itself.
port_for() { echo "${MASTER_PORT:-$((20000 + $1 % 10000))}"; }
