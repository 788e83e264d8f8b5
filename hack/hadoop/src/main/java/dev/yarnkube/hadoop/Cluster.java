package dev.yarnkube.hadoop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStartedEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.Records;

/** Plays the nodes, the clients and the masters around one ResourceManager. */
final class Cluster implements AutoCloseable {
  private static final int MOST_ROUNDS = 5000;

  final Scenario scenario;
  final AbstractYarnScheduler<?, ?> scheduler;
  final List<Scenario.Application> submitted = new ArrayList<>();
  private final SteppedResourceManager manager = new SteppedResourceManager();
  private final Path allocationFile = Files.createTempFile("allocations", ".xml");
  private final List<RMNode> nodes = new ArrayList<>();
  private final Random heartbeatOrder;

  Cluster(Scenario scenario) throws IOException {
    this.scenario = scenario;
    heartbeatOrder = new Random(scenario.seed());
    manager.boot(configuration());
    scheduler = (AbstractYarnScheduler<?, ?>) manager.getResourceScheduler();
    for (var label : scenario.labels().entrySet()) {
      manager.getRMContext().getNodeLabelManager()
          .addToCluserNodeLabels(List.of(NodeLabel.newInstance(label.getKey(), label.getValue())));
    }
    for (Scenario.Node node : scenario.nodes()) {
      register(node);
    }
  }

  private YarnConfiguration configuration() throws IOException {
    YarnConfiguration conf = new YarnConfiguration();
    scenario.properties().forEach(conf::set);
    conf.setBoolean("yarn.node-labels.enabled", !scenario.labels().isEmpty());
    if (scenario.allocations() != null) {
      Files.writeString(allocationFile, scenario.allocations());
      conf.set("yarn.resourcemanager.scheduler.class", FairScheduler.class.getName());
      conf.set("yarn.scheduler.fair.allocation.file", allocationFile.toString());
    }
    StringJoiner groups = new StringJoiner(";");
    scenario.users().forEach((user, names) -> groups.add(user + "=" + String.join(",", names)));
    conf.set("hadoop.user.group.static.mapping.overrides", groups.toString());
    conf.set("hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping");
    conf.set("yarn.resourcemanager.hostname", "127.0.0.1");
    conf.setBoolean("yarn.scheduler.capacity.schedule-asynchronously.enable", false);
    return conf;
  }

  private void register(Scenario.Node spec) throws IOException {
    String host = "node-" + nodes.size();
    NodeId id = NodeId.newInstance(host, 1);
    NetUtils.addStaticResolution(host, "127.0.0.1"); // Container tokens resolve the name.
    var context = manager.getRMContext();
    if (!spec.label().isEmpty()) {
      context.getNodeLabelManager().replaceLabelsOnNode(Map.of(id, Set.of(spec.label())));
    }
    RMNode node = new RMNodeImpl(id, context, host, 1, 2, new NodeBase(host, "/rack"), resource(spec.size()), "0");
    context.getRMNodes().put(id, node);
    NodeStatus status = Records.newRecord(NodeStatus.class);
    status.setNodeHealthStatus(NodeHealthStatus.newInstance(true, "", 0));
    manager.send(new RMNodeStartedEvent(id, null, null, status));
    nodes.add(node);
  }

  void submit(Scenario.Application spec) throws Exception {
    Thread.sleep(1); // Hadoop orders applications by the real clock, in milliseconds.
    ApplicationId id = id(submitted.size());
    submitted.add(spec);
    var context = ApplicationSubmissionContext.newInstance(id, id.toString(), spec.queue(),
        spec.priority() == null ? null : Priority.newInstance(spec.priority()),
        ContainerLaunchContext.newInstance(null, null, null, null, null, null), false, true, 0,
        resource(spec.master()));
    context.setNodeLabelExpression(spec.label());
    call(UserGroupInformation.createRemoteUser(spec.user()), () -> {
      try {
        return manager.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(context));
      } catch (YarnException refusal) {
        return null; // It leaves no application behind, which is how the observer tells.
      }
    });
  }

  void kill(int index) throws Exception {
    if (application(index) != null) {
      call(UserGroupInformation.createRemoteUser(submitted.get(index).user()),
          () -> manager.getClientRMService().forceKillApplication(KillApplicationRequest.newInstance(id(index))));
    }
  }

  /** Masters ask for their containers only once the cluster is quiet, so that no race decides the outcome. */
  void settle() throws Exception {
    do {
      beatUntilQuiet();
    } while (startMasters());
  }

  /** Quiet must outlast every delay counter, and none of those counts past the number of nodes. */
  private void beatUntilQuiet() {
    int quiet = 0;
    for (int round = 0; quiet < nodes.size() + 3; round++) {
      if (round == MOST_ROUNDS) {
        throw new IllegalStateException("the cluster never settled");
      }
      Set<ContainerId> before = containerIds();
      Collections.shuffle(nodes, heartbeatOrder);
      for (RMNode node : nodes) {
        if (scheduler instanceof FairScheduler fair) {
          fair.update();
        }
        manager.send(new NodeUpdateSchedulerEvent(node));
      }
      quiet = before.equals(containerIds()) ? quiet + 1 : 0;
    }
  }

  /** Registers every newly launched master and sends its asks. Tells whether there was one. */
  private boolean startMasters() throws Exception {
    boolean started = false;
    for (int index = 0; index < submitted.size(); index++) {
      RMAppAttempt attempt = application(index) == null ? null : application(index).getCurrentAppAttempt();
      if (attempt != null && attempt.getAppAttemptState() == RMAppAttemptState.LAUNCHED) {
        ask(attempt, submitted.get(index).asks());
        started = true;
      }
    }
    return started;
  }

  private void ask(RMAppAttempt attempt, List<Scenario.Ask> asks) throws Exception {
    List<ResourceRequest> rows = new ArrayList<>();
    for (Scenario.Ask ask : asks) {
      rows.add(ResourceRequest.newInstance(
          Priority.newInstance(rows.size() + 1), "*", resource(ask.size()), ask.count(), true, ask.label()));
    }
    var master = UserGroupInformation.createRemoteUser(attempt.getAppAttemptId().toString());
    master.addTokenIdentifier(new AMRMTokenIdentifier(attempt.getAppAttemptId(), 0));
    var service = manager.getApplicationMasterService();
    call(master, () -> service.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, "")));
    call(master, () -> service.allocate(AllocateRequest.newInstance(0, 0, rows, List.of(), null)));
  }

  private void call(UserGroupInformation caller, PrivilegedExceptionAction<?> action) throws Exception {
    caller.doAs(action);
    manager.drain();
  }

  /** Null if the submission itself was refused. */
  RMApp application(int index) {
    return manager.getRMContext().getRMApps().get(id(index));
  }

  private Set<ContainerId> containerIds() {
    return scheduler.getNodeTracker().getAllNodes().stream()
        .flatMap(node -> node.getCopiedListOfRunningContainers().stream())
        .map(RMContainer::getContainerId)
        .collect(Collectors.toSet());
  }

  private static ApplicationId id(int index) {
    return ApplicationId.newInstance(1, index + 1);
  }

  private static Resource resource(Map<String, Long> amounts) {
    Resource resource = Resource.newInstance(0, 0);
    amounts.forEach(resource::setResourceValue);
    return resource;
  }

  @Override
  public void close() throws IOException {
    manager.stop();
    Files.delete(allocationFile);
  }
}
