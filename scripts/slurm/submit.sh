#!/bin/sh
# Submits a study to Slurm: an array with one task a shard, and a job that then writes the report.
#
# Usage: scripts/slurm/submit.sh CONFIG DIR [OPTION...]
# Each OPTION goes to `secateur run`. DIR must be on a file system that the nodes share. Prints the
# id of the report job.
#
#   SHARDS     tasks in the array (8)
#   CPUS       cores for each task (4)
#   SECATEUR   the program (secateur)
#
# sbatch itself reads SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_TIMELIMIT and the like.
set -eu

if [ $# -lt 2 ]; then
    echo "usage: $0 CONFIG DIR [OPTION...]" >&2
    exit 2
fi
config=$1 dir=$2
shift 2
here=$(dirname "$0")
secateur=${SECATEUR:-secateur}
shards=${SHARDS:-8}
logs="$dir/.cache/logs"
started="$dir/.cache/shards"
mkdir -p "$logs" "$started"

# Until these shards are joined, `secateur report` refuses whatever the folder held before.
rm -f "$started"/*-of-*.json
: >"$started/awaited"

array=$(sbatch --parsable --array "1-$shards" --cpus-per-task "${CPUS:-4}" \
    --output "$logs/shard-%a.log" "$here/shard.sbatch" "$shards" "$secateur" "$config" -o "$dir" "$@") ||
    { rm "$started/awaited"; exit 1; }
# `afterany`, so that a failed shard is named in the report's log and no job is left pending for ever.
report=$(sbatch --parsable --dependency "afterany:${array%%;*}" \
    --output "$logs/report.log" "$here/report.sbatch" "$secateur" "$dir")

echo "$config: array ${array%%;*}, report ${report%%;*}, logs in $logs" >&2
echo "${report%%;*}"
