# Each part is a file on one node's disk, so its container can run nowhere else.
apiVersion: yarnkube.dev/v1alpha1
kind: YarnApplication
metadata:
  name: file-wordcount
spec:
  queue: root.eng
  tasks:
    - name: map
      relaxLocality: false
      splits:
        - {hosts: [node-1], input: /data/part-0}
        - {hosts: [node-3], input: /data/part-1}
        - {hosts: [node-3], input: /data/part-2}
        - {hosts: [node-1], input: /data/part-3}
      template:
        spec:
          containers:
            - name: map
              image: localhost/busybox:dev
              command: [sh, -eo, pipefail, -c, 'grep -oE "[A-Za-z]+" "$YARNKUBE_INPUT" | sort | uniq -c']
              resources:
                requests: {cpu: 100m, memory: 32Mi}
              volumeMounts:
                - {name: data, mountPath: /data, readOnly: true}
          volumes:
            - name: data
              hostPath: {path: /var/data, type: Directory}
