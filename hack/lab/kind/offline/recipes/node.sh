# shellcheck shell=bash
# A node image for kind: Debian 13 with systemd and containerd, and the system images under kubeadm's names for them.
# Arguments: the folder `node`, the folder with Kubernetes' programs, and CoreDNS's program.
additions=$1 bin=$2 coredns=$3

empty_root node
unpack trixie node closure base-files base-passwd bash dash coreutils findutils grep sed hostname libc-bin util-linux \
  mount procps systemd iptables iproute2 containerd runc containernetworking-plugins
link_iptables node
cp -r "$additions"/. node
cp "$bin"/{kubeadm,kubelet,kubectl} node/usr/bin/
version=$("$bin/kubeadm" version -o short)
printf %s "$version" > node/kind/version
chroot node /usr/bin/env PATH=/usr/bin bash -eu <<'END'
# No package's script has run, so do the little that is needed of them.
cp /usr/share/base-passwd/passwd.master /etc/passwd
cp /usr/share/base-passwd/group.master /etc/group
rm -rf /var/run
ln -s /run /var/run
mkdir -p /etc/kubernetes/manifests /kind/images
find /usr/lib/cni -type f ! -name ptp ! -name host-local ! -name loopback ! -name portmap -delete
# Start only the journal and containerd: nothing that looks at the machine's devices, clock or kernel.
rm -rf /usr/lib/systemd/system/*.target.wants /usr/lib/systemd/system-generators /usr/lib/sysctl.d
cd /etc/systemd/system
mkdir -p {sysinit,multi-user}.target.wants
ln -s /usr/lib/systemd/system/multi-user.target default.target
ln -s /usr/lib/systemd/system/systemd-journald.service sysinit.target.wants/
ln -s /usr/lib/systemd/system/containerd.service multi-user.target.wants/
END

named() { "$bin/kubeadm" config images list --kubernetes-version "$version" | grep -E "/($1):"; }

busybox_root small
pack small node/kind/images/pause.tar "\"Env\": [$PATH_VARIABLE], \"Cmd\": [\"sleep\", \"2147483647\"]" localhost/pause:dev
unpack trixie small only libc6

# kubeadm gives every system pod but CoreDNS a command, so one image can go by several names.
cp -a small control-plane
cp "$bin"/kube-{apiserver,controller-manager,scheduler} control-plane/usr/local/bin/
unpack trixie control-plane only etcd-server
cat > control-plane/usr/local/bin/etcd <<'END'
#!/bin/sh
# kubeadm writes flags for etcd 3.6, and this is 3.5.
exec /usr/bin/etcd $(echo "$@" | sed -e 's/--feature-gates=[^ ]*//' -e 's/--watch-progress/--experimental-watch-progress/')
END
chmod +x control-plane/usr/local/bin/etcd
mapfile -t names < <(named 'etcd|kube-apiserver|kube-controller-manager|kube-scheduler')
pack control-plane node/kind/control-plane.tar "\"Env\": [$PATH_VARIABLE]" "${names[@]}"

unpack trixie small closure iptables
link_iptables small
cp "$bin/kube-proxy" "$coredns" small/usr/local/bin/
# This CoreDNS is older than kubeadm's Corefile, and has nowhere to forward to.
printf '%s\n' '.:53 {' errors health ready 'kubernetes cluster.local in-addr.arpa' '}' > small/Corefile
mapfile -t names < <(named 'kube-proxy|coredns')
pack small node/kind/images/network.tar \
  "\"Env\": [$PATH_VARIABLE], \"Entrypoint\": [\"sh\", \"-c\", \"exec coredns -conf /Corefile\"]" "${names[@]}"

pack node node.tar "\"Env\": [$PATH_VARIABLE, \"container=docker\"], \"StopSignal\": \"SIGRTMIN+3\",
  \"Entrypoint\": [\"/usr/local/bin/entrypoint\"]" localhost/offline/node:dev
rm -r node small control-plane
