# Run it with `sh`. It labels each Node with its rack, finding it by its name, its short name or an address.
set -eu

nodes=$(kubectl get nodes --output \
  'jsonpath={range .items[*]}{.metadata.name} {.status.addresses[*].address}{"\n"}{end}')

rack() {
  rack=$1
  shift
  found=$(printf '%s\n' "$nodes" | awk -v hosts="$*" '
    function short(name) { if (name !~ /^[0-9.]+$/) sub(/\..*/, "", name); return name }
    BEGIN { for (i = split(hosts, list, " "); i; i--) { whole[list[i]]; cut[short(list[i])] } }
    { for (i = 1; i <= NF; i++) if ((name = tolower($i)) in whole || name in cut || short(name) in whole) { print $1; next } }')
  if [ -n "$found" ]; then
    # shellcheck disable=SC2086 # It is a list of names.
    kubectl label nodes $found --overwrite "yarnkube.dev/rack=$rack"
  else
    echo "No Node is in the rack $rack." >&2
  fi
}
