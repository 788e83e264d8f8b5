package dev.yarnkube.hadoop.bench;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** Plays a trace in virtual time, with nodes and masters that each report once a second. */
final class Replay {
  private static final int HEARTBEAT_MS = 1000, FAIR_UPDATE_MS = 500, STUCK_MS = 100_000_000;

  /** If `instant`, a node also reports as soon as a container ends, and a master answers a grant at once. */
  record Rules(int startupMs, double[] slowdowns, boolean instant) {}

  record Outcome(int tasks, int nonLocal, double seconds) {}

  private record Timer(long atMs, long order, Runnable action) {}

  private static final class Run {
    Master master;
    int left, nonLocal;
    long endMs;

    Outcome outcome() {
      return new Outcome(master.job.tasks().size(), nonLocal, (endMs - master.job.arrivalMs()) / 1e3);
    }
  }

  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::atMs).thenComparingLong(Timer::order));
  private final Map<ApplicationAttemptId, Run> runs = new LinkedHashMap<>();
  private final Rig rig;
  private final Trace trace;
  private final Rules rules;
  private long order;
  private int jobsLeft;

  Replay(Rig rig, Trace trace, Rules rules) {
    this.rig = rig;
    this.trace = trace;
    this.rules = rules;
  }

  List<Outcome> play() {
    for (int h = 0; h < trace.nodes(); h++) {
      Rig.Node node = rig.nodes.get(h);
      every((long) h * HEARTBEAT_MS / trace.nodes(), HEARTBEAT_MS, () -> nodeHeartbeat(node));
    }
    if (rig.scheduler instanceof FairScheduler fair) every(0, FAIR_UPDATE_MS, fair::update);
    trace.jobs().forEach(job -> at(job.arrivalMs(), () -> submit(job)));
    for (jobsLeft = trace.jobs().size(); jobsLeft > 0; ) {
      Timer next = timers.remove();
      rig.nowMs = next.atMs;
      if (rig.nowMs > STUCK_MS) throw new IllegalStateException(jobsLeft + " jobs never end");
      next.action.run();
    }
    return runs.values().stream().map(Run::outcome).toList();
  }

  private void at(long ms, Runnable action) {
    timers.add(new Timer(ms, order++, action));
  }

  private void every(long firstMs, int periodMs, Runnable action) {
    at(firstMs, () -> {
      action.run();
      every(firstMs + periodMs, periodMs, action);
    });
  }

  private void submit(Trace.Job job) {
    Run run = new Run();
    run.master = new Master(rig, job);
    run.left = job.tasks().size();
    runs.put(run.master.attempt, run);
    masterHeartbeats(run);
  }

  private void nodeHeartbeat(Rig.Node node) {
    rig.granted.clear();
    node.heartbeat();
    if (!rules.instant()) return;
    for (ApplicationAttemptId attempt : rig.granted) {
      poll(runs.get(attempt)); // Fetches the containers.
      poll(runs.get(attempt)); // Withdraws the other replicas' rows.
    }
  }

  private void masterHeartbeats(Run run) {
    if (run.left == 0) return;
    poll(run);
    at(rig.nowMs + HEARTBEAT_MS, () -> masterHeartbeats(run));
  }

  private void poll(Run run) {
    for (Master.Launch launch : run.master.heartbeat()) {
      if (launch.level() > 0) run.nonLocal++;
      long runMs = Math.round(launch.task().localMs() * rules.slowdowns()[launch.level()]);
      at(rig.nowMs + rules.startupMs() + runMs, () -> finish(run, launch));
    }
  }

  private void finish(Run run, Master.Launch launch) {
    Rig.Node node = rig.nodeById.get(launch.container().getNodeId());
    node.finish(launch.container().getId());
    if (rules.instant()) nodeHeartbeat(node);
    if (--run.left == 0) {
      run.endMs = rig.nowMs;
      rig.remove(run.master.attempt);
      jobsLeft--;
    }
  }
}
