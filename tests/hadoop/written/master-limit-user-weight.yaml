# A user's masters may have 4 GB, and bob's a quarter of that. His second waits; then alice submits ahead of it.
nodes: [{size: [20480, 20]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 100%}, master_share: 0.2, user_limit_factor: 1, user_weights: {bob: 0.25}}
steps:
- submit: [{queue: root.a, user: bob}, {queue: root.a, user: bob}]
- submit: [{queue: root.a, user: alice, priority: 5}]
