max_priority: null
nodes: [{size: [8192, 8]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 100%}}
steps:
- submit: [{queue: root.a, priority: 7}]
