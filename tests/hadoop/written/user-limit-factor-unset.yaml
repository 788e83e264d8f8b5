# One user, alone on the cluster, in a queue that is guaranteed 5 GB of 20.
nodes: [{size: [20480, 20]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 25%}, user_limit_factor: null}
- {path: root.b, capacity: {"": 75%}}
steps:
- submit: [{queue: root.a, asks: [{count: 30, size: [1024, 1]}]}]
