# bob may run one application, and it wants more. His second is killed while it waits. Then alice's ends.
user_max_parallel: {bob: 1}
nodes: [{size: [8192, 8]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 100%}, master_share: 1}
steps:
- submit: [{queue: root.a, user: alice, asks: [{count: 3, size: [1024, 1]}]}]
- submit: [{queue: root.a, user: bob, asks: [{count: 20, size: [1024, 1]}]}, {queue: root.a, user: bob}]
- kill: [2]
- kill: [0]
