# It names no queue, so the imported placement rules choose one.
apiVersion: yarnkube.dev/v1alpha1
kind: YarnApplication
metadata:
  name: query
spec:
  tasks:
    - name: scan
      count: 2
      template:
        metadata:
          annotations: {yarnkube.dev/simulated-seconds: "1"}  # how long it runs on a played node
        spec:
          containers:
            - name: scan
              image: localhost/busybox:dev
              command: [echo, it runs]
              resources:
                requests: {cpu: 100m, memory: 32Mi}
