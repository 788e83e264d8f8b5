package dev.yarnkube.hadoop.bench;

import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The CPU time of the heartbeats that fill an empty cluster, and of those that each report one finished container on
 * a full one. The collector, the compiler and the masters' calls run on other threads in YARN, and are not charged.
 */
final class Rate {
  private static final int WAVES = 2;

  record Phase(long grants, double seconds, double local) {}

  record Phases(Phase fill, Phase churn) {}

  private final Rig rig;
  private final Trace trace;
  private final List<Master> masters;

  Rate(Rig rig, Trace trace) {
    this.rig = rig;
    this.trace = trace;
    masters = trace.jobs().stream().map(job -> new Master(rig, job)).toList();
    masters.forEach(Master::heartbeat);
  }

  Phases measure() {
    return new Phases(waves(), churn());
  }

  private Phase waves() {
    long nanos = 0;
    List<Master.Launch> all = new ArrayList<>();
    for (int wave = 0; wave < WAVES; wave++) {
      nanos += fill();
      List<Master.Launch> launches = collect();
      launches.forEach(launch -> rig.release(launch.container()));
      all.addAll(launches);
    }
    return new Phase(rig.grants, nanos / 1e9, local(all));
  }

  private Phase churn() {
    fill();
    Map<Rig.Node, Deque<Master.Launch>> running = new HashMap<>();
    rig.nodes.forEach(node -> running.put(node, new ArrayDeque<>()));
    collect().forEach(launch -> running.get(rig.nodeById.get(launch.container().getNodeId())).add(launch));
    long nanos = 0, before = rig.grants;
    List<Master.Launch> all = new ArrayList<>();
    for (int round = 0; round < trace.slots(); round++) {
      running.forEach((node, launches) -> {
        if (!launches.isEmpty()) node.finish(launches.remove().container().getId());
      });
      long start = cpu();
      rig.nodes.forEach(Rig.Node::heartbeat);
      nanos += cpu() - start;
      all.addAll(collect());
    }
    return new Phase(rig.grants - before, nanos / 1e9, local(all));
  }

  /** Heartbeats until the cluster is full or a whole round grants nothing. */
  private long fill() {
    long start = cpu(), goal = rig.grants + (long) trace.nodes() * trace.slots();
    for (long before = -1; rig.grants < goal && rig.grants > before; ) {
      before = rig.grants;
      for (int h = 0; h < trace.nodes() && rig.grants < goal; h++) rig.nodes.get(h).heartbeat();
    }
    return cpu() - start;
  }

  private List<Master.Launch> collect() {
    List<Master.Launch> launches = masters.stream().flatMap(master -> master.heartbeat().stream()).toList();
    masters.forEach(Master::heartbeat); // Withdraws the other replicas' rows.
    return launches;
  }

  private static double local(List<Master.Launch> launches) {
    return (double) launches.stream().filter(launch -> launch.level() == 0).count() / launches.size();
  }

  private static long cpu() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }
}
