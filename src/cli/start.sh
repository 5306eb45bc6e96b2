#!/usr/bin/env /bin/sh
# shellcheck shell=sh
# The first lines of the command's file. Node forgets which signals were ignored, the limit on open files and which
# descriptors it was given, so they are noted here for src/base/inherited.ts. So is the environment, which a shell changes.
open=Descriptors:
for file in "/proc/$$/fd/"*; do
  # shellcheck disable=SC3013 # Every shell has -ef. This one has its script open.
  if [ -e "$file" ] && ! [ "$file" -ef "$0" ]; then open="$open ${file##*/}"; fi
done
# A variable holds at most 128 KiB. With the ":" this takes six processes: Node hangs if it cannot have six threads.
# shellcheck disable=SC2216
note() { : | echo "$open" | command -p cat "$@" /proc/self/status /proc/self/limits - 2>&- | command -p base64 -w 65536 2>&-; }
node_pmix_note=$(note "/proc/$$/environ") || [ $? = 127 ] || { echo 'pmix: no process can be started. Raise the limit, ulimit -u.' >&2 && exit 1; }
# There may be no room for a copy of a large environment.
[ ${#node_pmix_note} -lt 400000 ] || node_pmix_note=$(note)
count=0
for piece in $node_pmix_note; do
  export "NODE_PMIX_START_$((count += 1))=$piece"
done
exec node -- "$0" "$@"
