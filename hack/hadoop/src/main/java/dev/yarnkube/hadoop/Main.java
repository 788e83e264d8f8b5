package dev.yarnkube.hadoop;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import org.apache.log4j.LogManager;

/** Reads scenarios from standard input and prints an answer for each, one JSON line apiece. */
public final class Main {
  public static void main(String[] args) throws Exception {
    LogManager.getLoggerRepository().setThreshold("OFF");
    // Hadoop's timers would keep the JVM alive, so both ways out are explicit.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });
    ObjectMapper json = new ObjectMapper();
    MappingIterator<Scenario> scenarios = json.readerFor(Scenario.class).readValues(System.in);
    while (scenarios.hasNext()) {
      System.out.println(json.writeValueAsString(play(scenarios.next())));
    }
    System.exit(0);
  }

  private static Answer play(Scenario scenario) throws Exception {
    try (Cluster cluster = new Cluster(scenario)) {
      Observer observer = new Observer(cluster);
      var limits = observer.limits();
      List<Answer.State> states = new ArrayList<>();
      for (Scenario.Step step : scenario.steps()) {
        for (int index : step.kill()) {
          cluster.kill(index);
        }
        for (Scenario.Application application : step.submit()) {
          cluster.submit(application);
        }
        cluster.settle();
        states.add(observer.state());
      }
      return new Answer(limits, states);
    }
  }
}
