# root.a may hold 10 GB of 20. It holds 7 and wants 6 more in one piece; then root.b wants all that it can get.
nodes: [{size: [20480, 40]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 50%}, maximum: {"": 50%}}
- {path: root.b, capacity: {"": 50%}}
steps:
- submit: [{queue: root.a, asks: [{count: 2, size: [6144, 1]}]}]
- submit: [{queue: root.b, asks: [{count: 30, size: [1024, 1]}]}]
