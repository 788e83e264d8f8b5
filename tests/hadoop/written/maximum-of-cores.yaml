# Shares are by memory alone. The maximum of root.a names eight containers' memory and four containers' cores.
nodes: [{size: [16384, 16]}]
queues:
- {path: root, submit: {users: ["*"]}}
- {path: root.a, capacity: {"": {mb: 4096, vcores: 4}}, maximum: {"": {mb: 8192, vcores: 4}}}
steps:
- submit: [{queue: root.a, asks: [{count: 20, size: [1024, 1]}]}]
