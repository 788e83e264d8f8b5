package dev.yarnkube.hadoop;

import java.util.List;
import java.util.Map;

/**
 * What to play, in Hadoop's own terms.
 *
 * @param properties of yarn-site.xml and capacity-scheduler.xml
 * @param allocations the text of a Fair Scheduler allocation file, which selects that scheduler; or null
 * @param labels whether each node label is exclusive
 * @param users the groups of each user
 * @param seed decides the order of each round of heartbeats
 */
record Scenario(
    Map<String, String> properties,
    String allocations,
    Map<String, Boolean> labels,
    List<Node> nodes,
    Map<String, List<String>> users,
    List<Step> steps,
    long seed) {

  /** Sizes are amounts by Hadoop's resource name; the default partition's label is empty. */
  record Node(String label, Map<String, Long> size) {}

  /** Kills applications, numbered from 0 in order of submission, and submits others. The cluster then settles. */
  record Step(List<Integer> kill, List<Application> submit) {}

  /** A null priority or label is left to the queue. */
  record Application(
      String queue, String user, Integer priority, String label, Map<String, Long> master, List<Ask> asks) {}

  record Ask(int count, String label, Map<String, Long> size) {}
}
