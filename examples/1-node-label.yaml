# A partition. It is exclusive unless it says otherwise, so only work that asks for `gpu` runs on its nodes.
apiVersion: yarnkube.dev/v1alpha1
kind: NodeLabel
metadata:
  name: gpu
spec:
  nodes: [node-2]
