package dev.yarnkube.hadoop;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** Loads configuration files as they are, and finds out by trying who may submit and kill. One JSON line each way. */
public record Inspection(Cluster cluster) {
  private static final Map<String, Long> MASTER = Map.of("memory-mb", 1024L, "vcores", 1L);

  /**
   * @param files the text of each file of properties, in the order of loading
   * @param scenario its properties win over the files'; it has no steps
   * @param names what to submit to, besides every queue's path and a new one below each
   */
  record Question(List<String> files, Scenario scenario, List<String> names) {}

  /**
   * @param applications the most that each leaf of the Capacity Scheduler holds
   * @param landings by the name submitted to and then by user, the queue; a refused user is absent
   * @param kills by queue, who may kill an application there
   */
  record Report(
      Map<String, Map<String, Map<String, List<Long>>>> limits,
      Map<String, Integer> applications,
      Map<String, Map<String, String>> landings,
      Map<String, Kills> kills) {}

  record Kills(String owner, String named, List<String> killers) {}

  public static void main(String[] args) throws Exception {
    JsonLines.serve(Question.class, Inspection::answer);
  }

  private static Object answer(Question question) throws Exception {
    try (Cluster cluster = new Cluster(loaded(question))) {
      return new Inspection(cluster).report(question.names());
    } catch (RuntimeException refusal) {
      return Map.of("refusal", String.valueOf(refusal));
    }
  }

  private static Scenario loaded(Question question) {
    Configuration conf = new Configuration(false);
    question.files().forEach(text -> conf.addResource(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8))));
    Scenario given = question.scenario();
    Map<String, String> properties = new HashMap<>();
    conf.forEach(entry -> properties.put(entry.getKey(), entry.getValue()));
    properties.putAll(given.properties());
    return new Scenario(properties, given.allocations(), given.labels(), given.nodes(), given.users(), List.of(), 0);
  }

  private Report report(List<String> otherNames) throws Exception {
    if (cluster.scheduler instanceof FairScheduler fair) {
      fair.update();
    }
    var report = new Report(new Observer(cluster).limits(), applications(), new TreeMap<>(), new TreeMap<>());
    List<String> names = new ArrayList<>(report.limits().keySet());
    report.limits().keySet().forEach(path -> names.add(path + ".new"));
    otherNames.stream().filter(name -> !report.limits().containsKey(name)).forEach(names::add);
    for (String name : names) {
      report.landings().put(name, new TreeMap<>());
      for (String user : cluster.scenario.users().keySet()) {
        String queue = landing(user, name);
        if (queue != null) {
          report.landings().get(name).put(user, queue);
          if (report.limits().containsKey(queue) && !report.kills().containsKey(queue)) {
            report.kills().put(queue, kills(user, name));
          }
        }
      }
    }
    return report;
  }

  private Map<String, Integer> applications() {
    Map<String, Integer> most = new TreeMap<>();
    if (cluster.scheduler instanceof CapacityScheduler capacity) {
      capacity.getCapacitySchedulerQueueManager().getQueues().forEach((path, queue) -> {
        if (queue instanceof AbstractLeafQueue leaf) {
          most.put(path, leaf.getMaxApplications());
        }
      });
    }
    return most;
  }

  /** Null if it is refused. */
  private String landing(String user, String name) throws Exception {
    RMApp application = submit(user, name);
    boolean accepted = application != null && application.createApplicationState() == YarnApplicationState.ACCEPTED;
    withdraw();
    return accepted ? application.getQueue() : null;
  }

  private Kills kills(String owner, String name) throws Exception {
    List<String> killers = new ArrayList<>();
    for (String user : cluster.scenario.users().keySet()) {
      var request = KillApplicationRequest.newInstance(submit(owner, name).getApplicationId());
      UserGroupInformation.createRemoteUser(user).doAs((PrivilegedExceptionAction<Boolean>) () -> {
        try {
          context().getClientRMService().forceKillApplication(request);
          return killers.add(user);
        } catch (YarnException refusal) {
          return false;
        }
      });
      withdraw();
    }
    return new Kills(owner, name, killers);
  }

  private RMApp submit(String user, String name) throws Exception {
    cluster.submit(new Scenario.Application(name, user, null, null, MASTER, List.of()));
    return cluster.application(cluster.submitted.size() - 1);
  }

  private void withdraw() throws Exception {
    cluster.kill(cluster.submitted.size() - 1);
  }

  private RMContext context() {
    return cluster.scheduler instanceof FairScheduler fair
        ? fair.getRMContext()
        : ((CapacityScheduler) cluster.scheduler).getRMContext();
  }
}
