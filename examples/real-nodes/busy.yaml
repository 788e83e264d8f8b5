# Two containers that would each take every core of node-1, until the application is deleted.
apiVersion: yarnkube.dev/v1alpha1
kind: YarnApplication
metadata:
  name: busy
spec:
  queue: root.eng
  tasks:
    - name: spin
      count: 2
      hosts: [node-1]
      relaxLocality: false
      template:
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: spin
              image: localhost/busybox:dev
              command: [sh, -c, 'for n in $(seq $(nproc)) $(seq $(nproc)); do while :; do :; done & done; wait']
              resources:
                requests: {cpu: 250m, memory: 32Mi}
