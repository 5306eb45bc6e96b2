#!/bin/sh
# Usage, in a mount namespace of its own: cluster.sh 'NODE...' COMMAND...
# Runs the command on "head", which a bridge joins to one network namespace per node. The bridge's port
# to a node has that node's name.
set -eu
if [ "$1" != --inside ]; then exec unshare --net --uts "$0" --inside "$@"; fi
nodes=$2
shift 2

hosts=$NODE_PMIX_TEST_SCRATCH/hosts
printf '127.0.0.1 localhost\n10.77.0.1 head\n' >"$hosts"
mount -t tmpfs tmpfs /run
hostname head
ip link set lo up
ip link add switch type bridge
ip address add 10.77.0.1/24 dev switch
ip link set switch up

number=1
for node in $nodes; do
  number=$((number + 1))
  echo "10.77.0.$number $node" >>"$hosts"
  ip netns add "$node"
  ip link add "$node" type veth peer name eth0 netns "$node"
  ip link set "$node" master switch up
  printf '%s\n' 'link set lo up' "address add 10.77.0.$number/24 dev eth0" 'link set eth0 up' |
    nsenter --net="/run/netns/$node" ip -batch -
done

mount --bind "$hosts" /etc/hosts
exec "$@"
