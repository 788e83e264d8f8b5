# root.a may use the label x, and has no capacity entry for it.
labels: {x: true}
nodes: [{size: [8192, 8]}, {size: [8192, 8], label: x}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": 100%}, labels: [x]}
steps:
- submit: [{queue: root.a, label: x}]
