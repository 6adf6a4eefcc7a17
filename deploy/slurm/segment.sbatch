#!/bin/bash
#SBATCH --job-name=sonde-segment
#SBATCH --array=1-8
#SBATCH --cpus-per-task=1
#
# Segments one shard of a table's series, into FOLDER/00001.json and so on.
#   sbatch --array=1-N segment.sbatch TABLE FOLDER [SEGMENT_OPTION...]
# To run some shards again, say how many there were: SHARDS=N sbatch --array=3,7 ...
set -euo pipefail

table=${1:?the table} folder=${2:?a folder for the results}
shard=$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}
result=$folder/$(printf %05d "$SLURM_ARRAY_TASK_ID").json

mkdir -p "$folder"
sonde segment "$table" --shard "$shard" --threads "$SLURM_CPUS_PER_TASK" --json "${@:3}" \
  >"$result.part"
mv "$result.part" "$result"
