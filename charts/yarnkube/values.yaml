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

agent:
  enabled: true
