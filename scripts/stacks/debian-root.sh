#!/bin/sh
# Usage, in a mount namespace of its own: debian-root.sh ROOT COMMAND...
# Puts ROOT's /usr and /etc in place of the system's, since its libraries need its own glibc. Unlike a
# chroot, this keeps the checkout, TMPDIR and the other stacks where they are.
set -eu
root=$1
shift

bin=$NODE_PMIX_TEST_SCRATCH/bin
mkdir "$bin"
touch "$bin/node"
mount --bind "$(command -v node)" "$bin/node"

mount --bind /etc/hosts "$root/etc/hosts"
mount --rbind "$root/etc" /etc
mount --bind "$root/usr" /usr
PATH=$bin:/usr/bin:/usr/sbin exec "$@"
