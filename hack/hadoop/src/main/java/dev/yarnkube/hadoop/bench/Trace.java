package dev.yarnkube.hadoop.bench;

import java.util.List;

/** As lab/bench/traces.py makes it. Host h is in rack h % racks, and a queue is a path below root. */
record Trace(int nodes, int racks, int slots, List<Job> jobs) {
  record Task(int localMs, int[] hosts) {}

  record Job(long arrivalMs, String queue, String user, List<Task> tasks) {}
}
