#!/usr/bin/env bash
# Lends a Slurm allocation to a Concord cluster: one worker for each task of an array.
#
#   export CONCORD_SERVER=node1:7400,node2:7400,node3:7400 CONCORD_CERTS=$PWD/certs/worker
#   sbatch --array=1-20 --cpus-per-task=16 --mem=32G --time=4:00:00 deploy/workers.sbatch
#
# Workers join a running job as Slurm starts them, and finish their tasks before the time is up.
#
#SBATCH --job-name=concord-worker
#SBATCH --ntasks=1
#SBATCH --signal=B:TERM@120
set -euo pipefail
: "${CONCORD_SERVER:?set it to the addresses of the coordinators}"

options=(--name "slurm-$SLURM_JOB_ID" --threads "$SLURM_CPUS_ON_NODE")
memory=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_ON_NODE))}
if [ "$memory" -gt 0 ]; then
  options+=(--memory "${memory}MiB")
fi
# exec, so that Slurm's signal reaches the worker.
exec "${CONCORD:-concord}" worker "${options[@]}" "$@"
