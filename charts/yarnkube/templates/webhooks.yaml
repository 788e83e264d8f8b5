{{- $name := include "yarnkube.fullname" . -}}
{{- $administrator := "authorizer.group('yarnkube.dev').resource('queues').check('update').allowed()" -}}
# The operator writes the certificates. The chart names no key of it, so an upgrade leaves them alone.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-webhook
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
webhooks:
  - {{- include "yarnkube.webhook" (dict "root" . "path" "stamp" "operations" (list "CREATE" "UPDATE")) | nindent 4 }}
    # A later webhook must not have the last word on who submitted.
    reinvocationPolicy: IfNeeded
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
webhooks:
  - {{- include "yarnkube.webhook" (dict "root" . "path" "authorize" "operations" (list "CREATE" "UPDATE" "DELETE")) | nindent 4 }}
      # Being an administrator does not grant submit. Their deletes pass even while the operator is down.
      - name: a-submission-or-no-administrator
        expression: request.operation == 'CREATE' || !{{ $administrator }}
  - {{- include "yarnkube.webhook" (dict "root" . "path" "validate" "operations" (list "UPDATE")) | nindent 4 }}
      - name: an-administrator
        expression: {{ $administrator }}
  # This guards against an administrator's mistake, not against anybody, so it gives way while the operator is down.
  {{- $unused := dict "path" "unused" "resource" "nodelabels" "operations" (list "DELETE") "failurePolicy" "Ignore" }}
  - {{- include "yarnkube.webhook" (set $unused "root" .) | nindent 4 }}
