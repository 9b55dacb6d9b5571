#!/bin/bash
# submit.sh [SBATCH_OPTION...] SCRIPT [FLAG...]: sbatch, with the partition and account of the site file.
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/../launch/common.sh"

read_site_file
exec sbatch "$@"
