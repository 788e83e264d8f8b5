package dev.yarnkube.hadoop;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.NodeAttributesManagerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.NullRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * The real ResourceManager, initialised but never started. It opens no socket, and its events run only in
 * {@link #drain}, on the calling thread, so a scenario repeats exactly.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
final class SteppedResourceManager extends ResourceManager {
  private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();

  void boot(Configuration conf) {
    DefaultMetricsSystem.setMiniClusterMode(true);
    // Hadoop keeps these four in static fields, which would carry over from the last scenario.
    QueueMetrics.clearQueueMetrics();
    YarnAuthorizationProvider.destroy();
    Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(conf);
    ResourceUtils.resetResourceTypes(conf);
    setClusterTimeStamp(1);
    init(conf);
    RMStateStore store = new NullRMStateStore() {
      @Override
      protected EventHandler getRMStateStoreEventHandler() {
        return e -> events.add(() -> handleStoreEvent((RMStateStoreEvent) e));
      }
    };
    store.init(conf);
    setRMStateStore(store);
    rmContext.getContainerTokenSecretManager().rollMasterKey();
    rmContext.getNMTokenSecretManager().rollMasterKey();
    rmContext.getAMRMTokenSecretManager().start();
  }

  void send(Event event) {
    rmContext.getDispatcher().getEventHandler().handle(event);
    drain();
  }

  void drain() {
    while (!events.isEmpty()) {
      events.remove().run();
    }
  }

  @Override
  protected Dispatcher createDispatcher() {
    return new AsyncDispatcher() {
      @Override
      public EventHandler<Event> getEventHandler() {
        return e -> events.add(() -> eventDispatchers.get(e.getType().getDeclaringClass()).handle(e));
      }
    };
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return e -> scheduler.handle(e);
  }

  /** A master counts as launched as soon as it has a container. */
  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      public void handle(AMLauncherEvent e) {
        if (e.getType() != AMLauncherEventType.LAUNCH) return;
        rmContext.getDispatcher().getEventHandler().handle(
            new RMAppAttemptEvent(e.getAppAttempt().getAppAttemptId(), RMAppAttemptEventType.LAUNCHED));
      }
    };
  }

  @Override
  protected NodeAttributesManager createNodeAttributesManager() {
    return new NodeAttributesManagerImpl() {
      @Override
      protected void initNodeAttributeStore(Configuration conf) {} // It would write to disk.
    };
  }

  @Override
  protected void serviceStop() throws Exception {
    if (activeServices != null) activeServices.stop();
    super.serviceStop();
  }
}
