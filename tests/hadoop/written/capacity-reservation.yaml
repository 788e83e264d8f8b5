# Three nodes have memory to spare and one GPU, and the fourth has nine. Two applications want all twelve.
dominant: true
nodes: [{size: [32768, 32, 1]}, {size: [32768, 32, 1]}, {size: [32768, 32, 1]}, {size: [32768, 32, 9]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 100%}, ordering: fair}
steps:
- submit: [{queue: root.a, asks: [{count: 20, size: [1024, 1, 1]}]}, {queue: root.a, asks: [{count: 20, size: [1024, 1, 1]}]}]
