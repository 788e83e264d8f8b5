# The node is full when root.b arrives, and then root.c, which is under its minimum. One container then ends.
scheduler: fair
nodes: [{size: [8192, 8]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, master_share: -1}
- {path: root.b, master_share: -1}
- {path: root.c, master_share: -1, minimum: [2048, 1]}
steps:
- submit: [{queue: root.a, master: [2048, 1]}, {queue: root.a, master: [6144, 1]}]
- submit: [{queue: root.b, master: [2048, 1]}]
- submit: [{queue: root.c, master: [2048, 1]}]
- kill: [0]
