package dev.yarnkube.hadoop.bench;

import dev.yarnkube.hadoop.JsonLines;
import java.util.Map;

/** Hadoop's side of hack/bench. Reads requests from standard input, and prints a JSON line for each. */
public final class Main {
  /** With a replay, the trace is played in virtual time. With none, the allocation rate is measured. */
  record Request(Trace trace, Map<String, String> properties, Replay.Rules replay) {}

  public static void main(String[] args) throws Exception {
    JsonLines.serve(Request.class, Main::answer);
  }

  private static Object answer(Request request) throws Exception {
    Rig rig = new Rig(request.properties(), request.trace());
    return request.replay() == null
        ? new Rate(rig, request.trace()).measure()
        : new Replay(rig, request.trace(), request.replay()).play();
  }
}
