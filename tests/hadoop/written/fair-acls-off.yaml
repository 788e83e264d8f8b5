# ACLs are switched off, and the one that is written admits only bob.
scheduler: fair
acls: false
nodes: [{size: [8192, 8]}]
queues:
- {path: root, submit: {users: [bob]}}
- {path: root.a}
steps:
- submit: [{queue: root.a, user: alice}]
