# One container for each split: on a host that has its data, else in the same rack, else anywhere.
apiVersion: yarnkube.dev/v1alpha1
kind: YarnApplication
metadata:
  name: wordcount
spec:
  queue: root.eng
  tasks:
    - name: map
      splits:
        - {hosts: [node-1], input: the work goes to the data}
        - {hosts: [node-3], input: and not the data to the work}
        - {hosts: [node-2, node-3], input: any replica will do}
        - {hosts: [node-2], input: this host is kept for other work}
        - {hosts: [dn9.example.com], input: this host is not in the cluster}
      template:
        metadata:
          annotations: {yarnkube.dev/simulated-seconds: "1"}  # how long it runs on a played node
        spec:
          containers:
            - name: map
              image: localhost/busybox:dev
              command: [sh, -c, 'echo "$YARNKUBE_INPUT" | wc -w']
              resources:
                requests: {cpu: 100m, memory: 32Mi}
    - name: reduce
      count: 1
      after: [map]
      template:
        metadata:
          annotations: {yarnkube.dev/simulated-seconds: "1"}  # how long it runs on a played node
        spec:
          containers:
            - name: reduce
              image: localhost/busybox:dev
              command: [echo, every map has finished]
              resources:
                requests: {cpu: 100m, memory: 32Mi}
