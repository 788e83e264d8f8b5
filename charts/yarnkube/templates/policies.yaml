{{- $name := include "yarnkube.fullname" . -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-applications
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [yarnkube.dev], apiVersions: ["*"], resources: [yarnapplications], operations: [UPDATE]}
  validations:
    {{- range list "yarnkube.dev/user" "yarnkube.dev/groups" }}
    - expression: object.metadata.?annotations[?'{{ . }}'] == oldObject.metadata.?annotations[?'{{ . }}']
      message: "the annotation {{ . }} records who submitted the application, and cannot be edited"
      reason: Forbidden
    {{- end }}
---
{{- $stamps := list "yarnkube.dev/user" "yarnkube.dev/groups" "yarnkube.dev/charged-to" "yarnkube.dev/cpu-as-written" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-pods
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
  matchConditions:
    # One expression that cannot fail is all that the operator's pods, and pods of other schedulers, pay for.
    - name: names-yarnkube-and-is-not-the-operator
      expression: >-
        request.userInfo.username != '{{ include "yarnkube.operatorUser" . }}' && (
          object.spec.?schedulerName.orValue('') == 'yarnkube' ||
          object.metadata.?labels[?'yarnkube.dev/application'].hasValue() ||
          {{ toJson $stamps }}.exists(key, object.metadata.?annotations[?key].hasValue()))
  validations:
    - expression: request.operation != 'CREATE' || !object.metadata.?labels[?'yarnkube.dev/application'].hasValue()
      message: "the label yarnkube.dev/application is for the pods that yarnkube makes itself: remove it"
      reason: Forbidden
    - expression: >-
        request.operation != 'CREATE' || !(request.namespace in ['kube-system', '{{ .Release.Namespace }}']) ||
        namespaceObject.metadata.labels[?'yarnkube.dev/all-pods'].orValue('') != 'true'
      message: "this namespace cannot send all its pods through the queues: remove its label yarnkube.dev/all-pods"
      reason: Forbidden
    # A new pod for yarnkube has passed the webhook, which has replaced whatever was typed.
    {{- range $stamps }}
    - expression: >-
        request.operation == 'CREATE' && object.spec.?schedulerName.orValue('') == 'yarnkube' ||
        object.metadata.?annotations[?'{{ . }}'] ==
        (oldObject == null ? optional.none() : oldObject.metadata.?annotations[?'{{ . }}'])
      message: "only yarnkube sets, edits or removes a pod's annotation {{ . }}"
      reason: Forbidden
    {{- end }}
    - expression: >-
        request.operation != 'CREATE' || object.spec.?schedulerName.orValue('') != 'yarnkube' ||
        object.spec.?nodeName.orValue('') == ''
      message: "a pod with schedulerName yarnkube cannot set spec.nodeName, which would bypass its queue: remove it"
      reason: Forbidden
{{- range list "applications" "pods" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-{{ . }}
  labels: {{- include "yarnkube.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}-{{ . }}
  validationActions: [Deny]
{{- end }}
