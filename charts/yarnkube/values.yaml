# The scheduler's settings, such as acl.enable, cpu.percentageLimit and nodeLocalityDelay.
# A change takes effect without a restart.
scheduler: {}

# One image serves the operator and the agent. Build it from the Dockerfile, and push it where your nodes can pull it.
image:
  repository: localhost/yarnkube
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The name of the chart's objects. A cluster takes one installation.
fullnameOverride: ""

crds:
  # Turn off only if something else applies crds/. They stay after an uninstall either way.
  install: true

cleanUp:
  # After `helm uninstall`, a Job takes yarnkube's taints, annotations and conditions off the nodes.
  enabled: true

operator:
  # Every replica serves admission, and one of them schedules.
  replicas: 2
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podLabels: {}
  podAnnotations: {}

webhook:
  timeoutSeconds: 10
  # For an operator that runs outside the cluster, as https://HOST:PORT. Start it with `--webhook-host HOST`.
  url: ""

# Lets containers share a limited node's CPU. Without it they are each held to their strict share.
agent:
  enabled: true
  # On the node. containerd 2 serves it by default; containerd 1.7 needs NRI turned on.
  nriSocket: /run/nri/nri.sock
  # Only limited nodes report. After three missed reports the operator takes the agent for gone.
  reportSeconds: 10
  resources:
    # It uses far less CPU, but on a busy node this is its weight, and the runtime waits only two seconds for it.
    requests: {cpu: 100m, memory: 96Mi}
  priorityClassName: system-node-critical
  nodeSelector: {kubernetes.io/os: linux}
  # Add the taints that YARN's containers tolerate. A partition's own taint is always tolerated.
  tolerations: []
  affinity: {}
  podLabels: {}
  podAnnotations: {}

# The first two need the Prometheus Operator. `labels` are what your Prometheus, or Grafana's sidecar, selects by.
monitoring:
  serviceMonitor: {enabled: false, labels: {}}
  alerts: {enabled: false, labels: {}}
  dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}
