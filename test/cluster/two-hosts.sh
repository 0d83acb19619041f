#!/usr/bin/env bash
# Runs a command under mpirun on two hosts, which are network namespaces joined to each other and to nothing else.
#
#   unshare --map-root-user --net --mount --uts bash two-hosts.sh MPIRUN DISK FOLDER_A FOLDER_B COMMAND...
#
# Each host sees its own folder at the path DISK.
set -euo pipefail
mpirun="$1" disk="$2" folder_a="$3" folder_b="$4"
shift 4
scratch="$(mktemp -d)"
unshare --net --mount --uts bash -c "hostname b; touch '$scratch/ready'; exec sleep 600" >/dev/null 2>&1 &
other=$!
trap 'kill $other; rm -rf "$scratch"' EXIT
until [ -e "$scratch/ready" ]; do sleep 0.05; done
on_b() { nsenter --target "$other" --net --mount --uts --preserve-credentials "$@"; }

hostname a
ip link add to-b type veth peer name to-a netns "$other"
ip address add 10.77.0.1/24 dev to-b
on_b ip address add 10.77.0.2/24 dev to-a
for link in lo to-b; do ip link set "$link" up; done
for link in lo to-a; do on_b ip link set "$link" up; done
mount --bind "$folder_a" "$disk"
on_b mount --bind "$folder_b" "$disk"

# This stands in for ssh.
cat >"$scratch/agent" <<AGENT
#!/bin/sh
shift
exec nsenter --target $other --net --mount --uts --preserve-credentials sh -c "\$*"
AGENT
chmod +x "$scratch/agent"
"$mpirun" --allow-run-as-root --oversubscribe --bind-to none --mca plm_rsh_agent "$scratch/agent" \
  --host 10.77.0.1:2,10.77.0.2:2 -np 4 "$@"
