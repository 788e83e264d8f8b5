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
  {{- $makers := dict "apps" (list "deployments" "replicasets" "statefulsets" "daemonsets") "batch" (list "jobs" "cronjobs") "" (list "replicationcontrollers") }}
  {{- range $prefix, $operator := dict "" "NotIn" "all-" "In" }}
  {{- $chosen := list (dict "key" "yarnkube.dev/all-pods" "operator" $operator "values" (list "true")) }}
  {{- if $prefix }}
  {{- $chosen = append $chosen (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (list $.Release.Namespace "kube-system")) }}
  {{- end }}
  - {{- include "yarnkube.webhook" (dict "root" $ "path" (print $prefix "pods") "operations" (list "CREATE") "resources" (dict "" (list "pods"))) | nindent 4 }}
      {{- if not $prefix }}
      - name: names-yarnkube
        expression: object.spec.?schedulerName.orValue('') == 'yarnkube'
      {{- end }}
    reinvocationPolicy: IfNeeded
    namespaceSelector: {matchExpressions: {{ toJson $chosen }}}
    # An application's own pods skip it at no cost. The policy lets only the operator create one with this label.
    objectSelector: {matchExpressions: [{key: yarnkube.dev/application, operator: DoesNotExist}]}
  - {{- include "yarnkube.webhook" (dict "root" $ "path" (print $prefix "workloads") "operations" (list "CREATE" "UPDATE") "resources" $makers) | nindent 4 }}
      # They copy a stamp from one template to the next. Editing a ReplicaSet's would make its Deployment replace it.
      - name: not-a-controller
        expression: >-
          !request.userInfo.username.matches(
            '^system:(kube-controller-manager|serviceaccount:kube-system:(job|cronjob|deployment|replicaset|statefulset|daemon-set|replication)-controller)$')
      {{- if not $prefix }}
      - name: names-yarnkube-or-has-a-stamp
        expression: >-
          [request.kind.kind == 'CronJob' ? object.?spec.?jobTemplate.?spec.?template : object.?spec.?template].exists(template,
            template.?spec.?schedulerName.orValue('') == 'yarnkube' ||
            template.?metadata.?annotations[?'yarnkube.dev/user'].hasValue())
      {{- end }}
    reinvocationPolicy: IfNeeded
    namespaceSelector: {matchExpressions: {{ toJson $chosen }}}
  {{- end }}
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
  {{- $unused := dict "path" "unused" "resources" (dict "yarnkube.dev" (list "nodelabels")) "operations" (list "DELETE") "failurePolicy" "Ignore" }}
  - {{- include "yarnkube.webhook" (set $unused "root" .) | nindent 4 }}
