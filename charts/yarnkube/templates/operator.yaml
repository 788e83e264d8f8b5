{{- $name := include "yarnkube.fullname" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.operator.replicas }}
  strategy:
    # The webhooks fail closed, so an upgrade never goes below full strength.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "yarnkube.operatorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "yarnkube.operatorLabels" . | fromYaml) .Values.operator.podLabels | toYaml | nindent 8 }}
      {{- with .Values.operator.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      {{- include "yarnkube.placement" (list .Values .Values.operator) | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "yarnkube.operatorLabels" . | nindent 14 }}
      containers:
        - name: operator
          image: {{ include "yarnkube.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [yarnkube]
          args:
            - operator
            - --namespace={{ .Release.Namespace }}
            - --name={{ $name }}
            - --listen=0.0.0.0
            - --advertise=$(POD_IP)
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: web, containerPort: 8088}
          startupProbe:
            httpGet: {path: /healthz, port: web}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: web}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: web}
            periodSeconds: 3
            timeoutSeconds: 5
          lifecycle:
            # Keeps answering until the API server has stopped sending admission requests here.
            preStop:
              sleep: {seconds: 3}
          resources: {{- toYaml .Values.operator.resources | nindent 12 }}
          securityContext: {{- include "yarnkube.restricted" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # In memory, because the webhook's key passes through it.
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
spec:
  selector: {{- include "yarnkube.operatorLabels" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
    - {name: web, port: 8088, targetPort: web}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "yarnkube.operatorLabels" . | nindent 6 }}
