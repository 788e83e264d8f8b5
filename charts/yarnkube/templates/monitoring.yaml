{{- define "yarnkube.monitoringMetadata" -}}
{{- $root := first . -}}
name: {{ include "yarnkube.fullname" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace }}
labels: {{- merge (include "yarnkube.labels" $root | fromYaml) ((index . 1).labels | default dict) | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "yarnkube.monitoringMetadata" (list . .Values.monitoring.serviceMonitor "") | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "yarnkube.selectorLabels" . | nindent 6 }}
  endpoints:
    - {port: web, path: /metrics}
{{- end }}
{{- if .Values.monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "yarnkube.monitoringMetadata" (list . .Values.monitoring.alerts "") | nindent 2 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "yarnkube.monitoringMetadata" (list . .Values.monitoring.dashboard "-dashboard") | nindent 2 }}
data:
  yarnkube.json: | {{- .Files.Get "monitoring/dashboard.json" | nindent 4 }}
{{- end }}
