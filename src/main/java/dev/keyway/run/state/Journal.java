package dev.keyway.run.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.io.Drafts;
import dev.keyway.io.FileVersion;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * What a run, or the pass for one file, has published so far: a header and then {@link Mark}s, as
 * JSON lines. Of several marks for one position the last counts. One run has it open at a time.
 */
public final class Journal implements AutoCloseable {
  private static final int VERSION = 1;

  private final @Nullable LockedFile file;
  private final NavigableMap<String, Mark> marks = new TreeMap<>();

  /** The positions that passed after the last one that is done. */
  private final Set<String> passedLast = new HashSet<>();

  private @Nullable Header header;
  private Runnable guard = () -> {};
  private boolean isFinished;

  /**
   * The first line.
   *
   * @param subject the pipeline file, or the file that is being loaded
   * @param source the version of the file that is being loaded
   * @param variables those with which the run began
   */
  record Header(
      int version, String subject, @Nullable FileVersion source, List<SavedValue> variables) {}

  /** Loaded only by a run that keeps a journal. */
  private static final class Json {
    static final ObjectMapper MAPPER =
        JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .build();
  }

  private Journal(@Nullable LockedFile file) {
    this.file = file;
  }

  /** One that ends with the run, for work that no rerun goes on with. */
  public static Journal inMemory() {
    return new Journal(null);
  }

  /** Opens or makes a journal, unless another run has it. */
  static Optional<Journal> tryOpen(Path folder, String name) throws IOException {
    LockedFile file = LockedFile.tryOpen(folder, name).orElse(null);
    if (file == null) {
      return Optional.empty();
    }
    try {
      Journal journal = new Journal(file);
      journal.replay(file);
      return Optional.of(journal);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private void replay(LockedFile from) {
    List<String> lines = from.lines();
    try {
      if (!lines.isEmpty()) {
        int version = Json.MAPPER.readTree(lines.get(0)).path("version").asInt();
        if (version != VERSION) {
          throw unreadable(
              from,
              "it has version %s, and this Keyway reads version %s".formatted(version, VERSION),
              null);
        }
        header = Json.MAPPER.readValue(lines.get(0), Header.class);
      }
      for (String line : lines.subList(Math.min(1, lines.size()), lines.size())) {
        Mark mark = Json.MAPPER.readValue(line, Mark.class);
        if (mark == null) {
          throw unreadable(from, "it is damaged", null);
        }
        remember(mark);
      }
    } catch (JsonProcessingException e) {
      throw unreadable(from, "it is damaged", e);
    }
  }

  private static KeywayException unreadable(
      LockedFile file, String reason, @Nullable Exception cause) {
    return new KeywayException(
        KeywayException.Kind.PUBLISHED,
        "cannot read %s, the record of an unfinished run: %s. Look at what that run published, and then remove the record"
            .formatted(file.path(), reason),
        cause);
  }

  /**
   * Forgets what passed after the last publication, so that it runs again and sees today's data.
   */
  void rewind() {
    passedLast.stream()
        .map(marks::get)
        .filter(mark -> mark != null && mark.state() == Mark.State.PASSED)
        .toList()
        .forEach(mark -> put(mark.in(Mark.State.WITHDRAWN)));
    passedLast.clear();
  }

  /** Forgets all that it held, and begins anew. */
  void start(String subject, @Nullable FileVersion source, Map<String, Value> variables) {
    header = new Header(VERSION, subject, source, SavedValue.of(variables));
    write(
        () -> {
          for (Mark mark : marks.values()) {
            deleteDrafts(mark);
          }
          requireNonNull(file).clear();
          file.append(Json.MAPPER.writeValueAsString(header));
        });
    marks.clear();
    passedLast.clear();
  }

  static void deleteDrafts(Mark mark) throws IOException {
    for (Mark.Output output : mark.outputs()) {
      if (Drafts.isDraft(Path.of(output.draft()))) {
        Storage.delete(output.draft());
      }
    }
  }

  /** The place of the whole run or pass. */
  public Checkpoint root() {
    return new Checkpoint(this, "");
  }

  Header header() {
    return requireNonNull(header);
  }

  boolean isDurable() {
    return file != null;
  }

  /** Whether it has published something, or may have. */
  boolean hasPublished() {
    return marks.values().stream().anyMatch(mark -> mark.state() != Mark.State.PASSED);
  }

  /** Whether a rerun with {@code --resume} would leave out some of what has run. */
  public boolean canResume() {
    return isDurable() && hasPublished();
  }

  /** Sets a check that can stop each publication just before it commits. */
  void guardWith(Runnable check) {
    guard = check;
  }

  void checkGuard() {
    guard.run();
  }

  @Nullable Mark find(String position) {
    return marks.get(position);
  }

  /** The marks whose positions begin with some text. */
  Collection<Mark> beneath(String prefix) {
    return marks.subMap(prefix, prefix + Character.MAX_VALUE).values();
  }

  /** Adds a mark, which outlasts a kill. */
  void put(Mark mark) {
    write(() -> requireNonNull(file).append(Json.MAPPER.writeValueAsString(mark)));
    remember(mark);
  }

  /** Makes the marks so far outlast a power cut too. */
  void force() {
    write(() -> requireNonNull(file).force());
  }

  private void remember(Mark mark) {
    if (mark.state() == Mark.State.WITHDRAWN) {
      marks.remove(mark.position());
    } else {
      marks.put(mark.position(), mark);
    }
    if (mark.state() == Mark.State.PASSED) {
      passedLast.add(mark.position());
    } else if (mark.state() == Mark.State.DONE) {
      passedLast.clear();
    }
  }

  private void write(IORunnable work) {
    if (file != null) {
      try {
        work.run();
      } catch (IOException e) {
        throw KeywayException.failed(
            "cannot keep the record " + file.path() + ": " + Storage.explain(e), e);
      }
    }
  }

  /** Notes that nothing is left to resume, so that closing removes it. */
  public void finish() {
    isFinished = true;
  }

  /** Lets the next run have it. It is kept only if a rerun needs it. */
  @Override
  public void close() {
    if (file == null) {
      return;
    }
    try (file) {
      if (isFinished || !hasPublished()) {
        file.delete();
      }
    } catch (IOException stays) {
      // The next run finds that all in it is done, and repeats none of it unasked.
    }
  }
}
