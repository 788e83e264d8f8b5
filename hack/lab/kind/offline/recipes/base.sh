# shellcheck shell=bash
# Stand-ins for the images `busybox` and `python`. The second holds the wheels that the Dockerfile will ask pip for.
# Arguments: a conda prefix with Python and pip, then the requirements.
busybox_root root
pack root busybox.tar "\"Env\": [$PATH_VARIABLE], \"Cmd\": [\"sh\"]" localhost/offline/busybox:dev

unpack trixie root only libc6
cp -a "$1"/{bin,lib} root/usr/local/
rm -r root/usr/lib/*/gconv
find root -name '*.a' -delete
"$1/bin/python" -m pip download --quiet --only-binary :all: --dest root/wheels "${@:2}"
pack root python.tar "\"Env\": [$PATH_VARIABLE, \"PIP_NO_INDEX=1\", \"PIP_FIND_LINKS=/wheels\"]" localhost/offline/python:dev
rm -r root
