# A hard request: it runs on node-3 or not at all, however long that takes.
apiVersion: yarnkube.dev/v1alpha1
kind: YarnApplication
metadata:
  name: scrub
spec:
  queue: root.eng
  tasks:
    - name: scrub
      count: 1
      hosts: [node-3]
      relaxLocality: false
      template:
        metadata:
          annotations: {yarnkube.dev/simulated-seconds: "1"}  # how long it runs on a played node
        spec:
          containers:
            - name: scrub
              image: localhost/busybox:dev
              command: [df, /]
              resources:
                requests: {cpu: 100m, memory: 32Mi}
