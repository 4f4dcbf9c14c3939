package dev.keyway.file.json;

import dev.keyway.data.KeywayException;
import dev.keyway.file.text.RecordReader;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What the lines of a JSON Lines file hold: their keys, and the kinds of each key's values. */
final class JsonSurvey {
  private static final int MOST_KEY_CHARACTERS = 4 << 20;

  private final String place;
  private final Object2IntMap<String> kinds = new Object2IntLinkedOpenHashMap<>();
  private long keyCharacters;
  private long rows;
  private long bytes;
  private long lastLine;
  private @Nullable String firstProblem;

  /** The shape of the last line, and kinds that are already noted for each of its members. */
  private long shape = -1;

  private int[] noted = {};

  private JsonSurvey(String place) {
    this.place = place;
  }

  /** Reads the ranges on every core. Fails if the file has lines, and none is an object. */
  static JsonSurvey of(List<JsonRange> ranges) throws IOException {
    JsonSurvey whole = new JsonSurvey(ranges.get(0).place());
    int threads = Runtime.getRuntime().availableProcessors();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      Deque<Future<JsonSurvey>> started = new ArrayDeque<>();
      for (Iterator<JsonRange> rest = ranges.iterator(); rest.hasNext() || !started.isEmpty(); ) {
        if (rest.hasNext() && started.size() < 2 * threads) {
          JsonRange range = rest.next();
          started.add(pool.submit(() -> new JsonSurvey(range.place()).read(range)));
        } else {
          whole.add(await(started.remove()));
        }
      }
    } finally {
      pool.shutdownNow();
    }
    if (whole.rows == 0 && whole.firstProblem != null) {
      throw KeywayException.failed(whole.firstProblem);
    }
    return whole;
  }

  private static JsonSurvey await(Future<JsonSurvey> part) throws IOException {
    try {
      return part.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof KeywayException cause) {
        throw cause;
      }
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw new IllegalStateException(e);
    }
  }

  private JsonSurvey read(JsonRange range) throws IOException {
    try (JsonLines lines = new JsonLines(range)) {
      while (lines.fill()) {
        readBuffer(lines);
      }
    }
    return this;
  }

  private void readBuffer(JsonLines lines) {
    while (lines.next()) {
      lastLine = lines.number();
      if (lines.problem() == null) {
        note(lines.members());
      } else if (firstProblem == null) {
        firstProblem = place() + lines.problem();
      }
    }
  }

  private void note(JsonMembers members) {
    boolean isNew = shape != members.shape();
    if (isNew) {
      shape = members.shape();
      noted = new int[members.size()];
    }
    for (int i = 0; i < noted.length; i++) {
      if (isNew || (members.kind(i) & ~noted[i]) != 0) {
        noted[i] = note(members.key(i), members.kind(i));
      }
      bytes += (int) members.span(i);
    }
    rows++;
  }

  /** Adds kinds to a key's, and returns them all. */
  private int note(String key, int more) {
    int known = kinds.getOrDefault(key, -1);
    int all = Math.max(0, known) | more;
    if (all != known) {
      kinds.put(key, all);
      keyCharacters += known < 0 ? key.length() : 0;
    }
    if (kinds.size() > RecordReader.MOST_FIELDS || keyCharacters > MOST_KEY_CHARACTERS) {
      throw KeywayException.failed(
          place()
              + "the file has more than the limit of "
              + RecordReader.MOST_FIELDS
              + " different keys, or of 4 MB of them");
    }
    return all;
  }

  private void add(JsonSurvey next) {
    lastLine = next.lastLine;
    next.kinds.forEach(this::note);
    rows += next.rows;
    bytes += next.bytes;
    firstProblem = firstProblem == null ? next.firstProblem : firstProblem;
  }

  private String place() {
    return place + " " + lastLine + ": ";
  }

  /** The kinds of {@link JsonMembers} that each key has, in the order in which the keys appear. */
  Map<String, Integer> kinds() {
    return kinds;
  }

  long rows() {
    return rows;
  }

  /** The bytes of all the values. */
  long bytes() {
    return bytes;
  }
}
