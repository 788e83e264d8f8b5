{{- $name := printf "%s-test" (include "yarnkube.fullname" .) }}
{{- define "yarnkube.testMetadata" -}}
name: {{ include "yarnkube.fullname" . }}-test
namespace: {{ .Release.Namespace }}
labels: {{- include "yarnkube.labels" . | nindent 2 }}
annotations:
  helm.sh/hook: test
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "yarnkube.testMetadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "yarnkube.testMetadata" . | nindent 2 }}
rules:
  - {apiGroups: [yarnkube.dev], resources: [yarnapplications], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ include "yarnkube.fullname" . }}], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "yarnkube.testMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: v1
kind: Pod
metadata: {{- include "yarnkube.testMetadata" . | nindent 2 }}
spec:
  serviceAccountName: {{ $name }}
  restartPolicy: Never
  {{- include "yarnkube.placement" (list .Values .Values.operator) | nindent 2 }}
  containers:
    - name: test
      image: {{ include "yarnkube.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      command:
        - python
        - -c
        - |
          {{- .Files.Get "selftest.py" | nindent 10 }}
      args: [{{ .Release.Namespace | quote }}, {{ include "yarnkube.fullname" . }}]
      securityContext: {{- include "yarnkube.restricted" . | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
  volumes:
    - {name: tmp, emptyDir: {}}
