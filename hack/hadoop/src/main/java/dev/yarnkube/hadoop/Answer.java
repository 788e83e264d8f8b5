package dev.yarnkube.hadoop;

import java.util.List;
import java.util.Map;

/**
 * What Hadoop made of a scenario. Sizes are lists of MB, vcores and then any other resources.
 *
 * @param limits of the idle cluster, by queue, partition and the limit's name
 * @param states one for each step, once the cluster has settled
 */
record Answer(Map<String, Map<String, Map<String, List<Long>>>> limits, List<State> states) {

  /** All the applications submitted so far, in order. */
  record State(List<Application> applications) {}

  /** @param held by partition: the number of containers, then their total size. Reservations are not counted. */
  record Application(Stage stage, int priority, Map<String, List<Long>> held) {}

  /** ACTIVE has passed the limits on applications and masters, but its master has no container yet. */
  enum Stage { REFUSED, WAITING, ACTIVE, RUNNING, KILLED }
}
