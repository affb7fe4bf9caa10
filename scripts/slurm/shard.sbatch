#!/bin/sh
#SBATCH --job-name=secateur
#SBATCH --requeue
#SBATCH --open-mode=append
#
# One shard of a study. A task that is requeued carries on from the cache.
# Arguments: SHARDS SECATEUR CONFIG [OPTION...]
set -eu
shards=$1 secateur=$2
shift 2
exec "$secateur" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}"
