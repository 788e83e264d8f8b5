# Masters may have a quarter of what root.a can reach. That is 20 GB when it is last offered a node, and its
# guarantee of 4 GB once root.b has filled the cluster.
nodes: [{size: [20480, 20]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 20%}, master_share: 0.25}
- {path: root.b, capacity: {"": 80%}}
steps:
- submit: [{queue: root.a, user: alice}]
- submit: [{queue: root.b, asks: [{count: 30, size: [1024, 1]}]}]
- submit: [{queue: root.a, user: bob}]
