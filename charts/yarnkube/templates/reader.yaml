{{- $name := include "yarnkube.fullname" . -}}
# Shows every application on the page and in the REST API. It grants nothing in Kubernetes' own API.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-reader
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/ws/v1/cluster]
    verbs: [get]
---
# `yarnkube ui` signs in as this.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}-reader
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-reader
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-reader}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-reader, namespace: {{ .Release.Namespace }}}
