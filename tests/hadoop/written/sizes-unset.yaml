# No minimum or maximum allocation. One master asks for 100 MB and another for 10 GB.
minimum_allocation: null
maximum_allocation: null
nodes: [{size: [32768, 8]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 50%}}
- {path: root.b, capacity: {"": 50%}}
steps:
- submit: [{queue: root.a, master: [100, 1]}, {queue: root.b, master: [10240, 1]}]
