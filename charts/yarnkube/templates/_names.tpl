{{- define "yarnkube.fullname" -}}
{{ .Values.fullnameOverride | default .Chart.Name }}
{{- end }}

{{- define "yarnkube.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "yarnkube.labels" -}}
{{ include "yarnkube.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "yarnkube.operatorLabels" -}}
{{ include "yarnkube.selectorLabels" . }}
app.kubernetes.io/component: operator
{{- end }}

{{- define "yarnkube.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* The operator, as the API server knows it. */}}
{{- define "yarnkube.operatorUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ include "yarnkube.fullname" . }}
{{- end }}

{{/* What Pod Security's `restricted` level asks of a container. */}}
{{- define "yarnkube.restricted" -}}
runAsNonRoot: true
runAsUser: 65532
runAsGroup: 65532
readOnlyRootFilesystem: true
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Where a pod runs, given the chart's values and the operator's or the agent's, then any further tolerations. */}}
{{- define "yarnkube.placement" -}}
{{- $own := index . 1 -}}
imagePullSecrets: {{ toJson (first .).imagePullSecrets }}
tolerations: {{ concat ($own.tolerations | default list) (rest (rest .)) | default list | toJson }}
{{- range $key, $value := pick $own "priorityClassName" "nodeSelector" "affinity" }}
{{- with $value }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "yarnkube.partitionToleration" -}}
key: yarnkube.dev/node-label
operator: Exists
effect: NoSchedule
{{- end }}
