# root.a may have a fifth of four GPUs, which is less than one.
dominant: true
nodes: [{size: [65536, 64, 4]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 20%}, maximum: {"": 20%}}
- {path: root.b, capacity: {"": 80%}}
steps:
- submit: [{queue: root.a, asks: [{count: 4, size: [1024, 1, 1]}]}]
