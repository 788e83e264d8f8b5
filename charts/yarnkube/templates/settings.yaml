apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "yarnkube.fullname" . }}-settings
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
data:
  settings.yaml: |
    {{- .Values.scheduler | default dict | toYaml | nindent 4 }}
