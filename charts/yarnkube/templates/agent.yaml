{{- if .Values.agent.enabled }}
{{- $name := printf "%s-agent" (include "yarnkube.fullname" .) }}
{{- $selector := include "yarnkube.selectorLabels" . | fromYaml | merge (dict "app.kubernetes.io/component" "agent") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "yarnkube.labels" . | nindent 4 }}
spec:
  updateStrategy:
    # Never two agents on a node. While it has none, the operator holds its containers to their strict shares.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge dict $selector .Values.agent.podLabels | toYaml | nindent 8 }}
      {{- with .Values.agent.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      {{- include "yarnkube.placement" (list .Values .Values.agent (include "yarnkube.partitionToleration" . | fromYaml)) | nindent 6 }}
      containers:
        - name: agent
          image: {{ include "yarnkube.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [yarnkube]
          args:
            - agent
            - --node=$(NODE)
            - --namespace={{ .Release.Namespace }}
            - --daemon-set={{ $name }}
            - --pod-name=$(POD_NAME)
            - --pod-uid=$(POD_UID)
            - --cgroup-root=/node/cgroup
            - {{ printf "--nri-socket=/node/nri/%s" (base .Values.agent.nriSocket) | quote }}
            - --systemd-socket=/node/systemd/private
            - --report-seconds={{ .Values.agent.reportSeconds }}
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
          ports:
            - {name: health, containerPort: 8042}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml .Values.agent.resources | nindent 12 }}
          securityContext:
            # The cgroup files and both sockets belong to root. Being their owner is enough: no capability is needed.
            runAsUser: 0
            runAsGroup: 0
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: cgroup, mountPath: /node/cgroup}
            - {name: nri, mountPath: /node/nri, readOnly: true}
            - {name: systemd, mountPath: /node/systemd, readOnly: true}
      volumes:
        - name: cgroup
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        # Folders, because a socket is made anew when its server restarts, and a node may have neither.
        - name: nri
          hostPath: {path: {{ dir .Values.agent.nriSocket | quote }}, type: DirectoryOrCreate}
        - name: systemd
          hostPath: {path: /run/systemd, type: DirectoryOrCreate}
{{- end }}
