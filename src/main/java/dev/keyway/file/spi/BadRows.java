package dev.keyway.file.spi;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.io.Split;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Gathers the first problem of each row of one batch that is being read. */
public final class BadRows implements Rejects {
  private final Map<Integer, String> problems = new TreeMap<>();

  @Override
  public void reject(int row, String problem) {
    problems.putIfAbsent(row, problem);
  }

  /**
   * Hands on the batch's good rows, and rejects the others.
   *
   * @param raw gives a row as it was written
   */
  public void deliver(String file, Batch batch, IntFunction<String> raw, Split.Receiver receiver) {
    if (problems.isEmpty()) {
      receiver.accept(batch, raw);
      return;
    }
    problems.forEach(
        (row, problem) -> receiver.reject(file, batch.origin(row), raw.apply(row), problem));
    int[] kept =
        IntStream.range(0, batch.size()).filter(row -> !problems.containsKey(row)).toArray();
    receiver.accept(batch.gather(kept, kept.length), row -> raw.apply(kept[row]));
  }
}
