package dev.yarnkube.hadoop.bench;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Map;
import org.apache.log4j.LogManager;

/** Hadoop's side of hack/bench. Reads requests from standard input, and prints a JSON line for each. */
public final class Main {
  /** With a replay, the trace is played in virtual time. With none, the allocation rate is measured. */
  record Request(Trace trace, Map<String, String> properties, Replay.Rules replay) {}

  public static void main(String[] args) throws Exception {
    LogManager.getLoggerRepository().setThreshold("OFF");
    // Hadoop's timers would keep the JVM alive, so both ways out are explicit.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });
    ObjectMapper json = new ObjectMapper();
    MappingIterator<Request> requests = json.readerFor(Request.class).readValues(System.in);
    while (requests.hasNext()) {
      Request request = requests.next();
      Rig rig = new Rig(request.properties(), request.trace());
      Object answer = request.replay() == null
          ? new Rate(rig, request.trace()).measure()
          : new Replay(rig, request.trace(), request.replay()).play();
      System.out.println(json.writeValueAsString(answer));
    }
    System.exit(0);
  }
}
