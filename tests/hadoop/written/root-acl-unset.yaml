# Nothing says who may submit.
acls: null
nodes: [{size: [8192, 8]}]
queues:
- {path: root, administer: null}
- {path: root.a, capacity: {"": 100%}}
steps:
- submit: [{queue: root.a}]
