#!/bin/sh
#SBATCH --job-name=secateur-report
#
# Joins the shards in a folder and writes its report.
# Arguments: SECATEUR DIR
exec "$1" report "$2" --threads 1
