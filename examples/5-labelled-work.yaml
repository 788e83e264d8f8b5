# Work for the partition `gpu`, in a queue that has capacity there.
apiVersion: yarnkube.dev/v1alpha1
kind: YarnApplication
metadata:
  name: training
spec:
  queue: root.research
  nodeLabel: gpu
  tasks:
    - name: worker
      count: 2
      template:
        metadata:
          annotations: {yarnkube.dev/simulated-seconds: "1"}  # how long it runs on a played node
        spec:
          containers:
            - name: worker
              image: localhost/busybox:dev
              command: [sh, -c, 'echo "worker $YARNKUBE_INDEX"']
              resources:
                requests: {cpu: 100m, memory: 32Mi}
