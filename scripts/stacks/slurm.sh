#!/bin/sh
# Usage, as root or in a user namespace: slurm.sh COMMAND...
# Runs the command beside a private Slurm. Its default partition is the node "head", with 8 CPUs. The partition
# "pair" adds the node "second", which is a network namespace.
set -eu
if [ "$1" != --inside ]; then exec unshare --mount --net --uts "$0" --inside "$@"; fi
shift

state=$NODE_PMIX_TEST_SCRATCH/slurm
mkdir "$state" "$state/tmp-head" "$state/tmp-second"
export SLURM_CONF="$state/slurm.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/spool-%n
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd-%n.pid
TmpFS=$state/tmp-%n
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
KillWait=10
NodeName=head,second CPUs=8
PartitionName=all Nodes=head Default=YES State=UP
PartitionName=pair Nodes=head,second State=UP
CONF

# Slurm resolves its listening address only when an interface other than loopback has one.
hostname head
ip link set lo up
mount -t tmpfs tmpfs /run
ip netns add second
ip link add eth0 type veth peer name eth0 netns second
ip address add 10.77.0.1/24 dev eth0
ip link set eth0 up
printf '%s\n' 'link set lo up' 'address add 10.77.0.2/24 dev eth0' 'link set eth0 up' |
  nsenter --net=/run/netns/second ip -batch -
printf '127.0.0.1 localhost\n10.77.0.1 head\n10.77.0.2 second\n' >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts

daemons=
# A step's daemon detaches itself, and one that is still clearing up would call the others for ever.
stop() {
  for process in /proc/[0-9]*; do
    { read -r name <"$process/comm"; } 2>/dev/null || continue
    if [ "$name" = slurmstepd ] && [ "$(readlink "$process/ns/mnt")" = "$(readlink /proc/$$/ns/mnt)" ]; then
      daemons="$daemons ${process#/proc/}"
    fi
  done
  for pid in $daemons; do kill -KILL "$pid" 2>/dev/null || true; done
}
trap stop EXIT
start() {
  "$@" </dev/null >>"$state/log" 2>&1 &
  daemons="$daemons $!"
}
await() {
  give_up=$(($(date +%s) + 60))
  until "$@"; do
    if [ "$(date +%s)" -gt "$give_up" ]; then
      echo "Slurm did not start:" | cat - "$state/log" >&2
      exit 1
    fi
    sleep 0.2
  done
}
controller_listens() { [ -n "$(ss -Hlt 'sport = 6817')" ]; }
nodes_are_idle() { [ "$(sinfo --noheader --partition=pair --format=%t 2>/dev/null)" = idle ]; }

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
start munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --seed-file="$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D -c
await controller_listens
start slurmd -D
start nsenter --net=/run/netns/second unshare --uts sh -c 'hostname second && exec slurmd -D'
await nodes_are_idle

"$@"
