#!/bin/bash
#SBATCH --job-name=sonde-probe
#SBATCH --ntasks-per-node=1
#SBATCH --mem=100M
#SBATCH --time=5
#
# Probes once from each node of the job, as the source CLUSTER/NODE.
#   sbatch --nodes=1-64 probe.sbatch URL CA_FILE TOKEN_FILE [AGENT_OPTION...]
set -euo pipefail

# Each task expands its own node's name. One that fails must not take the others' results with it.
# shellcheck disable=SC2016
srun --kill-on-bad-exit=0 --wait=0 \
  sh -c 'exec sonde agent --once --name "$SLURM_CLUSTER_NAME/$SLURMD_NODENAME" "$@"' sh \
  --server "${1:?the URL}" --ca-file "${2:?the certificate}" --token-file "${3:?the token}" "${@:4}"
