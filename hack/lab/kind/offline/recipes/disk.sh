# shellcheck shell=bash
# The disk of a virtual machine that joins one cluster when it boots.
node_image=$1 additions=$2 images=$3 name=$4 address=$5 control_plane_hosts_line=$6 join_command=$7

mkdir root
tar -xOf "$node_image" layer.tar | tar -x --exclude=./kind/control-plane.tar -C root
cp -a "$additions/usr" root/
chroot root /usr/sbin/depmod "$(ls root/usr/lib/modules)"

# Importing images takes minutes under emulation, so the guest's containerd does it now, in a chroot.
cp "$images" root/kind/images/
mknod -m 666 root/dev/null c 1 3
unshare --mount --net --pid --kill-child --mount-proc --root root /usr/bin/env -i PATH=/usr/bin bash -eu <<'END'
mount -t tmpfs tmpfs /run
mkdir -p /var/lib/containerd
mount --bind /var/lib/containerd /var/lib/containerd
printf '%s\n' 'version = 3' 'disabled_plugins = ["io.containerd.grpc.v1.cri"]' > /run/import.toml
containerd --config /run/import.toml --log-level error &
until [ -S /run/containerd/containerd.sock ]; do kill -0 $!; sleep 0.2; done
for image in /kind/images/*; do ctr -n k8s.io images import --local "$image"; done
kill $!
wait
rm -r /kind/images
END

echo "$name" > root/etc/hostname
touch root/etc/{machine-id,resolv.conf}
printf '%s\n' '127.0.0.1 localhost' "$control_plane_hosts_line" "$address $name" > root/etc/hosts
cat > root/usr/local/bin/join <<END
#!/bin/bash -e
modprobe -a virtio_net overlay
ip address add $address/16 dev eth0
ip link set eth0 up
ip route add default via ${address%.*}.1
exec $join_command --skip-phases preflight
END
chmod +x root/usr/local/bin/join
units=root/etc/systemd/system
printf '%s\n' '[Unit]' After=containerd.service '[Service]' ExecStart=/usr/local/bin/join > $units/join.service
ln -s ../join.service $units/multi-user.target.wants/
# The cgroup root that real nodes have, where kind's is /kubelet.
mkdir $units/kubelet.service.d
printf '%s\n' '[Service]' Environment=EXTRA=--cgroup-root=/ Slice=system.slice > $units/kubelet.service.d/root.conf

mke2fs -qF -t ext4 -d root disk.img 6G
rm -r root
