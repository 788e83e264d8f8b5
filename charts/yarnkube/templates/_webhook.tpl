{{/*
One webhook, given the chart as `root`, its `path` and its `operations`, and its `resources` by API
group unless it is on YarnApplications. It ends in the list matchConditions, to which the caller may add. The operator fills in caBundle.
*/}}
{{- define "yarnkube.webhook" -}}
name: {{ .path }}.yarnkube.dev
admissionReviewVersions: [v1]
sideEffects: None
failurePolicy: {{ .failurePolicy | default "Fail" }}
timeoutSeconds: {{ .root.Values.webhook.timeoutSeconds }}
clientConfig:
  {{- if .root.Values.webhook.url }}
  url: {{ .root.Values.webhook.url }}/{{ .path }}
  {{- else }}
  service:
    namespace: {{ .root.Release.Namespace }}
    name: {{ include "yarnkube.fullname" .root }}
    path: /{{ .path }}
  {{- end }}
rules:
  {{- range $group, $resources := .resources | default (dict "yarnkube.dev" (list "yarnapplications")) }}
  - apiGroups: [{{ quote $group }}]
    apiVersions: ["*"]
    resources: {{ toJson $resources }}
    operations: {{ toJson $.operations }}
  {{- end }}
matchConditions:
  - name: not-the-operator
    expression: request.userInfo.username != '{{ include "yarnkube.operatorUser" .root }}'
  - name: not-kubernetes-cleaning-up
    expression: >-
      request.operation == 'CREATE' || !(request.userInfo.username in [
        'system:serviceaccount:kube-system:generic-garbage-collector',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:kube-controller-manager'])
{{- end }}
