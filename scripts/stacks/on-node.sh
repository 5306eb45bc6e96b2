#!/bin/sh
# Usage: on-node.sh [OPTION...] NODE COMMAND...
# Stands in for ssh in the cluster of cluster.sh. As with ssh, a shell reads the command.
set -eu
while [ "${1#-}" != "$1" ]; do shift; done
node=$1
shift
exec nsenter --net="/run/netns/$node" unshare --uts sh -c "hostname $node; $*"
