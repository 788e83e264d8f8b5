# The cluster takes four applications. Three go to a queue with a quarter of it.
max_applications: 4
nodes: [{size: [16384, 16]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 25%}, master_share: 1, max_applications: null}
- {path: root.b, capacity: {"": 75%}}
steps:
- submit: [{queue: root.a}, {queue: root.a}, {queue: root.a}]
