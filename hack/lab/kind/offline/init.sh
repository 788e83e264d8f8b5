#!/bin/bash
# PID 1 of the engine's namespaces: dockerd, with no way out to the network and no view of the machine's devices.
# Arguments: the engine's programs, the folder for its state, and a command to run beside it.
set -euo pipefail
programs=$1 state=$2

# The engine's programs appear in /usr, and what it writes beside them stays private.
mount -t tmpfs tmpfs /run
mkdir -p /run/layers/{usr,etc,opt}/{upper,work}
for folder in usr etc opt; do
  lower=/$folder layer=/run/layers/$folder
  [ $folder != usr ] || lower=$programs/usr:/usr
  mount -t overlay overlay -o "lowerdir=$lower,upperdir=$layer/upper,workdir=$layer/work" /$folder
done
busybox ip link set lo up
rm -rf /etc/resolv.conf /etc/docker
echo "nameserver 127.0.0.1" > /etc/resolv.conf

# A privileged container gets every device in the engine's /dev, so keep that small. kmsg is a second null.
mount -t tmpfs -o mode=755 tmpfs /dev
for device in null:1:3 kmsg:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0; do
  IFS=: read -r name major minor <<< "$device"
  mknod -m 666 "/dev/$name" c "$major" "$minor"
done
mkdir /dev/{pts,shm}
mount -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts
ln -s pts/ptmx /proc/self/fd /dev/
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys

# Mount the cgroup hierarchies again, so that their roots are the engine's own cgroups.
umount -R /sys
mount -t sysfs -o ro sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
while IFS=: read -r _ controllers _; do
  [ -n "$controllers" ] || continue
  options=$controllers
  [[ $controllers != name=* ]] || options=none,$controllers
  mkdir "/sys/fs/cgroup/${controllers#name=}"
  mount -t cgroup -o "$options" cgroup "/sys/fs/cgroup/${controllers#name=}"
done < /proc/self/cgroup
mount --make-rshared /

"${@:3}" &
dockerd --host unix:///run/private-docker.sock --data-root "$state/docker" --bridge none \
  --exec-opt native.cgroupdriver=cgroupfs &
wait $! # bash stays PID 1, to reap orphans
