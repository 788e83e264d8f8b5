# Shares are by memory alone. The node has memory for eight containers and cores for four.
nodes: [{size: [8192, 4]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 100%}}
steps:
- submit: [{queue: root.a, asks: [{count: 20, size: [1024, 1]}]}]
