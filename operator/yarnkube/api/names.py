"""The public names: the API group, and the labels and annotations that yarnkube reads or writes."""

SCHEDULER = "yarnkube"
GROUP = "yarnkube.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"
QUEUES = "queues"
NODE_LABELS = "nodelabels"
APPLICATIONS = "yarnapplications"

# On nodes.
NODE_LABEL = f"{GROUP}/node-label"
RACK = f"{GROUP}/rack"
HOST_ALIASES = f"{GROUP}/host-aliases"
CPU_PERCENTAGE_LIMIT = f"{GROUP}/cpu-percentage-limit"

# Labels on an application's pods.
APPLICATION = f"{GROUP}/application"
TASK = f"{GROUP}/task"
INDEX = f"{GROUP}/index"

# Annotations on a plain pod, with NODE_LABEL. The first may be a label too, and on a Namespace is its default.
QUEUE = f"{GROUP}/queue"
HOSTS = f"{GROUP}/hosts"
RACKS = f"{GROUP}/racks"
RELAX_LOCALITY = f"{GROUP}/relax-locality"
GANG_SIZE = f"{GROUP}/gang-size"

# Annotations that yarnkube alone writes.
USER = f"{GROUP}/user"
GROUPS = f"{GROUP}/groups"
CHARGED_TO = f"{GROUP}/charged-to"
LOCALITY = f"{GROUP}/locality"
PREEMPT_AT = f"{GROUP}/preempt-at"

# The CPU limit's own records: on a pod, on a node, and on an agent's Lease. The node's condition says if it holds.
CPU_AS_WRITTEN = f"{GROUP}/cpu-as-written"
CPU_ALLOTMENT = f"{GROUP}/cpu-allotment"
CPU_REPORT = f"{GROUP}/cpu-report"
CPU_CONDITION = "YarnCPULimitEnforced"

STAMPS = frozenset([USER, GROUPS, CHARGED_TO, CPU_AS_WRITTEN])
READ_ON_PLAIN_PODS = frozenset([USER, GROUPS, CHARGED_TO, QUEUE, NODE_LABEL, HOSTS, RACKS, RELAX_LOCALITY, GANG_SIZE])
