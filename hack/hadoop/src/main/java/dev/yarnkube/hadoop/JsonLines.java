package dev.yarnkube.hadoop;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.log4j.LogManager;

/** The loop of every driver: a JSON line on standard output for each one on standard input. */
public final class JsonLines {
  public interface Answerer<Q> {
    Object answer(Q question) throws Exception;
  }

  public static <Q> void serve(Class<Q> kind, Answerer<Q> answerer) throws Exception {
    LogManager.getLoggerRepository().setThreshold("OFF");
    // Hadoop's timers would keep the JVM alive, so both ways out are explicit.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });
    ObjectMapper json = new ObjectMapper();
    MappingIterator<Q> questions = json.readerFor(kind).readValues(System.in);
    while (questions.hasNext()) {
      System.out.println(json.writeValueAsString(answerer.answer(questions.next())));
    }
    System.exit(0);
  }
}
