# Prometheus rules. The chart's PrometheusRule holds these, and a plain Prometheus can load the file as it is.
groups:
  - name: yarnkube
    rules:
      - alert: YarnkubeNoLeader
        expr: absent(yarnkube_leader == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of yarnkube is scheduling.
          description: Running containers go on, and no new one starts. Look at the operator's pods and its Lease.
      - alert: YarnkubeLoggingErrors
        expr: sum(rate(yarnkube_log_messages_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: yarnkube keeps logging warnings or errors.
          description: It is quiet when all is well. Its log names what fails.
      - alert: YarnkubeWritesBehind
        expr: min_over_time(yarnkube_unwritten_requests[5m]) > 100
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The API server takes yarnkube's writes more slowly than they arise.
          description: "{{ $value }} writes wait. Look at the API server's load, its flow control and other webhooks."
      - alert: YarnkubeQueueNotApplied
        expr: max by (name) (yarnkube_queue_ready) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The Queue {{ $labels.name }} is not applied as it is written.
          description: Its Ready condition says what is wrong.
      - alert: YarnkubeQueueStarved
        expr: |
          max by (queue, partition) (yarnkube_queue_memory_bytes{kind="used", queue!="root"})
            < 0.5 * max by (queue, partition) (yarnkube_queue_memory_bytes{kind="guarantee"})
          and on (queue, partition) yarnkube_queue_waiting_containers > 0
          and on (queue) yarnkube_queue_waiting_applications{reason="NoRoom"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Queue {{ $labels.queue }} waits for room while it has under half of its guarantee.
          description: Other queues hold its share, or its containers fit no node. Consider preemption.enable.
      - alert: YarnkubeCpuSliceMissing
        expr: max by (partition) (yarnkube_cpu_limited_nodes{slice="false"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes with a CPU limit have no working agent."
          description: Their containers cannot share idle CPU. Each node's condition YarnCPULimitEnforced says why.
