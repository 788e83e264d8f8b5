# shellcheck shell=bash
# A Docker engine's programs, which run on Debian 12's libraries.
empty_root .
unpack trixie . only docker.io docker-cli containerd busybox-static
unpack bookworm . only runc iptables libip4tc2 libip6tc2 libxtables12 libnftnl11 libnetfilter-conntrack3 libnfnetlink0
link_iptables .
mkdir client
ln -s ../usr/bin/docker client/
