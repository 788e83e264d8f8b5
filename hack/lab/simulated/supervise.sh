#!/bin/sh
# Usage: supervise.sh STEM COMMAND...
# Runs COMMAND again whenever it ends, as a kubelet would. STEM.pid names the process; STEM.exits lists its statuses.
stem=$1
shift
echo $$ >"$stem.group" # Not left to the caller, which may be killed first.
while :; do
  "$@" &
  echo $! >"$stem.pid"
  wait $!
  echo $? >>"$stem.exits"
  sleep 0.5
done
