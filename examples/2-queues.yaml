# A queue's name is its path. ACLs are inherited, and `root` admits nobody unless it says so.
apiVersion: yarnkube.dev/v1alpha1
kind: Queue
metadata:
  name: root
spec:
  acl:
    # The administrators of the clusters that hack/cluster starts.
    submit: {groups: ["system:masters", "kubeadm:cluster-admins"]}
---
apiVersion: yarnkube.dev/v1alpha1
kind: Queue
metadata:
  name: root.eng
spec:
  capacity: 60%
  maximumCapacity: 80%
  acl:
    submit: {groups: [eng]}
    administer: {groups: [eng-leads]}
---
apiVersion: yarnkube.dev/v1alpha1
kind: Queue
metadata:
  name: root.research
spec:
  capacity: 40%
  accessibleNodeLabels: [gpu]
  nodeLabelCapacities:
    gpu: {capacity: 100%}
  acl:
    submit: {users: [bob]}
