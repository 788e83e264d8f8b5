package dev.yarnkube.hadoop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Reads an answer out of the scheduler. */
record Observer(Cluster cluster) {

  /** Taken while the cluster is idle, since on a busy one the master limit depends on the queue's last offer. */
  Map<String, Map<String, Map<String, List<Long>>>> limits() {
    Map<String, Map<String, Map<String, List<Long>>>> limits = new TreeMap<>();
    if (cluster.scheduler instanceof FairScheduler fair) {
      for (FSQueue queue : fair.getQueueManager().getQueues()) {
        Resource maximum = Resources.componentwiseMin(queue.getMaxShare(), fair.getClusterResource());
        limits.put(queue.getName(), Map.of("", bounds(queue.getSteadyFairShare(), maximum)));
      }
    } else if (cluster.scheduler instanceof CapacityScheduler capacity) {
      for (CSQueue queue : capacity.getCapacitySchedulerQueueManager().getQueues().values()) {
        limits.put(queue.getQueuePath(), limitsByPartition(queue));
      }
    }
    return limits;
  }

  private Map<String, Map<String, List<Long>>> limitsByPartition(CSQueue queue) {
    var partitions = new TreeSet<>(cluster.scenario.labels().keySet());
    partitions.add("");
    Map<String, Map<String, List<Long>>> limits = new TreeMap<>();
    for (String partition : partitions) {
      var bounds = bounds(queue.getEffectiveCapacity(partition), queue.getEffectiveMaxCapacity(partition));
      if (queue instanceof AbstractLeafQueue leaf) {
        bounds.put("masters", amounts(leaf.calculateAndGetAMResourceLimitPerPartition(partition)));
      }
      limits.put(partition, bounds);
    }
    return limits;
  }

  private static Map<String, List<Long>> bounds(Resource guarantee, Resource maximum) {
    return new TreeMap<>(Map.of("guarantee", amounts(guarantee), "maximum", amounts(maximum)));
  }

  Answer.State state() {
    List<Answer.Application> applications = new ArrayList<>();
    for (int index = 0; index < cluster.submitted.size(); index++) {
      applications.add(describe(cluster.application(index)));
    }
    return new Answer.State(applications);
  }

  private Answer.Application describe(RMApp application) {
    Answer.Stage stage = stage(application);
    if (stage == Answer.Stage.REFUSED || stage == Answer.Stage.KILLED) {
      return new Answer.Application(stage, 0, Map.of());
    }
    Map<String, List<Resource>> sizes = new TreeMap<>();
    for (RMContainer container : attempt(application).getLiveContainers()) {
      String partition = cluster.scheduler.getSchedulerNode(container.getAllocatedNode()).getPartition();
      sizes.computeIfAbsent(partition, key -> new ArrayList<>()).add(container.getAllocatedResource());
    }
    Map<String, List<Long>> held = new TreeMap<>();
    sizes.forEach((partition, each) -> {
      held.put(partition, new ArrayList<>(List.of((long) each.size())));
      held.get(partition).addAll(amounts(each.stream().reduce(Resources::add).orElseThrow()));
    });
    return new Answer.Application(stage, application.getApplicationPriority().getPriority(), held);
  }

  private Answer.Stage stage(RMApp application) {
    if (application == null) {
      return Answer.Stage.REFUSED;
    }
    return switch (application.createApplicationState()) {
      case FAILED -> Answer.Stage.REFUSED;
      case KILLED -> Answer.Stage.KILLED;
      case RUNNING -> Answer.Stage.RUNNING;
      case ACCEPTED -> isActive(attempt(application)) ? Answer.Stage.ACTIVE : Answer.Stage.WAITING;
      default -> throw new IllegalStateException(application.getApplicationId() + " is " + application.getState());
    };
  }

  /** The Fair Scheduler has no such stage: it applies its master limit as it places the master. */
  private static boolean isActive(SchedulerApplicationAttempt attempt) {
    return attempt.getQueue() instanceof AbstractLeafQueue leaf && leaf.getApplications().contains(attempt);
  }

  private SchedulerApplicationAttempt attempt(RMApp application) {
    return cluster.scheduler.getApplicationAttempt(application.getCurrentAppAttempt().getAppAttemptId());
  }

  private static List<Long> amounts(Resource resource) {
    return Arrays.stream(resource.getResources()).map(ResourceInformation::getValue).toList();
  }
}
