# For `yarnkube simulate`: a long batch job, and analysts' queries that come while it runs.
kind: Workload
nodes:
  - {count: 20, cpu: 16, memory: 64Gi, racks: 2}
applications:
  - name: nightly
    user: airflow
    master: {memory: 2Gi}
    tasks:
      - {name: map, count: 900, memory: 4Gi, duration: 10m, spread: 0.05, replicas: 3}
      - {name: reduce, count: 50, memory: 8Gi, duration: 4m, after: [map]}
  - name: query
    user: alice
    groups: [analysts]
    at: 1m
    every: 3m
    times: 10
    tasks:
      - {count: 40, memory: 4Gi, duration: 1m, spread: 0.5, replicas: 3}
