{{- define "yarnkube.cleanUpMetadata" -}}
name: {{ include "yarnkube.fullname" . }}-clean-up
labels: {{- include "yarnkube.labels" . | nindent 2 }}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}
{{- if .Values.cleanUp.enabled }}
{{- $name := include "yarnkube.fullname" . }}
{{- $metadata := include "yarnkube.cleanUpMetadata" . | nindent 2 }}
{{- $namespaced := printf "%s\n  namespace: %s" $metadata .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- $namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- $metadata }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  # To see that the operator has lost its rights, and cannot put its marks back.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings], resourceNames: [{{ $name }}], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- $namespaced }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}], verbs: [delete]}
{{- range $kind, $its := dict "ClusterRole" $metadata "Role" $namespaced }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- $its }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}-clean-up}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-clean-up, namespace: {{ $.Release.Namespace }}}
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- $namespaced }}
spec:
  backoffLimit: 3
  template:
    spec:
      serviceAccountName: {{ $name }}-clean-up
      restartPolicy: Never
      {{- include "yarnkube.placement" (list .Values .Values.operator (include "yarnkube.partitionToleration" . | fromYaml)) | nindent 6 }}
      containers:
        - name: clean-up
          image: {{ include "yarnkube.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [yarnkube]
          args: [clean-up, --namespace={{ .Release.Namespace }}, --name={{ $name }}]
          resources: {{- toYaml .Values.operator.resources | nindent 12 }}
          securityContext: {{- include "yarnkube.restricted" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
