{{- $name := include "yarnkube.fullname" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-view
  labels:
    {{- include "yarnkube.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [yarnkube.dev]
    resources: [queues, nodelabels, yarnapplications]
    verbs: [get, list, watch]
---
# An application runs pods in its namespace, so this goes to those who may already create pods there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-edit
  labels:
    {{- include "yarnkube.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [yarnkube.dev]
    resources: [yarnapplications]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
# Whoever may edit queues is a cluster administrator to yarnkube, so this one is part of no built-in role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-admin
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
rules:
  - apiGroups: [yarnkube.dev]
    resources: [queues, nodelabels]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [yarnkube.dev]
    resources: [yarnapplications]
    verbs: [get, list, watch, delete, deletecollection]
