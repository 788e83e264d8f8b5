package dev.yarnkube.hadoop;

import java.util.ArrayList;
import java.util.List;

/** Reads scenarios from standard input and prints an answer for each, one JSON line apiece. */
public final class Main {
  public static void main(String[] args) throws Exception {
    JsonLines.serve(Scenario.class, Main::play);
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
