# shellcheck shell=bash
# What every recipe uses. A recipe fills the folder it starts in. APT names a scratch folder.
set -euo pipefail
umask 022

# apt_in SUITE TOOL ARGUMENT...: apt-get or apt-cache on one Debian suite, apart from the machine's own apt state.
apt_in() {
  local state=$APT/$1 mirror
  if [ ! -e "$state" ]; then
    mkdir -p "$state"/{lists/partial,empty}
    # shellcheck disable=SC2016  # apt expands it
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror $1 main" > "$state/list"
    cat > "$state/config" <<END
#clear APT::Update;
Dir { State "$state"; State::status "/dev/null"; Cache "$state"; Cache::pkgcache "pkgcache.bin"; };
Dir::Etc { sourcelist "$state/list"; sourceparts "$state/empty"; };
Acquire { Retries "3"; GzipIndexes "false"; };
APT::Sandbox::User "root";
Debug::NoLocking "true";
END
    apt-get -qq -c "$state/config" --error-on=any update
  fi
  "$2" -qq -c "$state/config" "${@:3}"
}

# unpack SUITE ROOT only|closure PACKAGE...: unpack these packages, or also all they need, and run none of their scripts.
unpack() {
  local debs deb
  debs=$(mktemp -d -p "$APT")
  if [ "$3" = only ]; then
    (cd "$debs"; apt_in "$1" apt-get download "${@:4}")
  else
    apt_in "$1" apt-get -o "Dir::Cache::archives=$debs" install -y --download-only --no-install-recommends "${@:4}"
  fi
  for deb in "$debs"/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} -C "$2"
  done
  rm -r "$debs"
}

empty_root() {
  mkdir -p "$1"/usr/{bin,sbin,lib,lib64,local/bin}
  mkdir -m 1777 "$1/tmp"
  ln -s usr/{bin,sbin,lib,lib64} "$1"
}

busybox_root() {
  empty_root "$1"
  unpack trixie "$1" only busybox-static
  chroot "$1" /usr/bin/busybox --install -s /usr/bin
}

link_iptables() {
  local name
  for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$1/usr/sbin/$name"; done
}

PATH_VARIABLE='"PATH=/usr/local/bin:/usr/sbin:/usr/bin"'

# pack ROOT ARCHIVE CONFIG NAME...: an image of one layer, in the format of `docker save`. CONFIG is JSON members.
pack() {
  local parts digest names
  parts=$(mktemp -d -p .)
  tar -c -C "$1" . > "$parts/layer.tar"
  digest=$(python -c 'import hashlib, sys; print(hashlib.file_digest(sys.stdin.buffer, "sha256").hexdigest())' \
    < "$parts/layer.tar")
  names=$(printf '"%s",' "${@:4}")
  cat > "$parts/config.json" <<END
{"os": "linux", "architecture": "amd64", "created": "$(date -u +%FT%TZ)", "config": {$3},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$digest"]}, "history": [{}]}
END
  echo "[{\"Config\": \"config.json\", \"Layers\": [\"layer.tar\"], \"RepoTags\": [${names%,}]}]" > "$parts/manifest.json"
  tar -cf "$2" -C "$parts" manifest.json config.json layer.tar
  rm -r "$parts"
}
