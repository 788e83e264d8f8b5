# shellcheck shell=bash
# QEMU, and what makes the node image's files a machine that boots: a kernel, an initrd, and containerd 2.
empty_root qemu
unpack bookworm qemu closure qemu-system-x86 busybox-static

empty_root additions
unpack forky additions only containerd
unpack trixie additions only kmod libkmod2
unpack bookworm additions only "$(apt_in bookworm apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ {print $2}')"
mv additions/boot/vmlinuz-* kernel

# The initrd only loads the disk's drivers.
busybox_root initrd
mkdir initrd/{dev,new}
for module in virtio virtio_ring virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_blk; do
  find additions/usr/lib/modules -name "$module.ko" -exec cp {} initrd/ \; -printf 'insmod /%f\n'
done > initrd/modules
cat > initrd/init <<'END'
#!/bin/sh -e
. /modules
mount -t devtmpfs dev /dev
mount -t ext4 /dev/vda /new
exec switch_root /new /usr/lib/systemd/systemd
END
chmod +x initrd/init
(cd initrd; find . | usr/bin/busybox cpio -o -H newc) > initrd.cpio
rm -r initrd
