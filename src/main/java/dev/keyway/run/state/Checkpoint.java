package dev.keyway.run.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The place of one entry, pass or file in a {@link Journal}. */
public final class Checkpoint {
  private static final int DIGEST_BYTES = 10;

  private final Journal journal;
  private final String position;

  Checkpoint(Journal journal, String position) {
    this.journal = journal;
    this.position = position;
  }

  /** The place of a part of it. The id is not stored, so it may hold anything. */
  public Checkpoint child(String id) {
    return new Checkpoint(journal, position + "/" + digest(id));
  }

  static String digest(String text) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest, 0, DIGEST_BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  /** The variables that it set, if it has ended. */
  public Optional<Map<String, Value>> result() {
    return Optional.ofNullable(journal.find(position))
        .map(mark -> SavedValue.restore(mark.variables()));
  }

  /** The results of its parts that have ended. */
  public List<Map<String, Value>> resultsOfChildren() {
    return journal.beneath(position + "/").stream()
        .filter(mark -> mark.position().lastIndexOf('/') == position.length())
        .map(mark -> SavedValue.restore(mark.variables()))
        .toList();
  }

  /** Whether it or a part of it has ended. */
  public boolean hasBegun() {
    return !journal.beneath(position).isEmpty();
  }

  /**
   * Notes that it has ended. It counts as a publication if it, or a part of it, has published.
   *
   * @param set the variables that it set
   */
  public void end(String title, Map<String, Value> set) {
    if (journal.find(position) == null) {
      journal.put(mark(hasPublished() ? Mark.State.DONE : Mark.State.PASSED, title, set));
    }
  }

  /**
   * Notes that it has run, in a way that a rerun may repeat unless something later is published.
   */
  public void pass(String title, Map<String, Value> set) {
    journal.put(mark(Mark.State.PASSED, title, set));
  }

  /** Whether it or a part of it has published. */
  public boolean hasPublished() {
    return journal.beneath(position).stream().anyMatch(mark -> mark.state() == Mark.State.DONE);
  }

  /** Notes that it has ended, and has changed something that Keyway does not publish. */
  public void endWithChanges(String title, Map<String, Value> set) {
    journal.put(mark(Mark.State.DONE, title, set));
    journal.force();
  }

  private Mark mark(Mark.State state, String title, Map<String, Value> set) {
    return new Mark(
        position, state, Secret.redact(title), SavedValue.of(set), List.of(), List.of(), List.of());
  }

  /**
   * Prepares the record of its publication. Call it before the inputs are read.
   *
   * @param set gives the variables that it has set, from all that there are when it commits
   * @param appended gives the paths and globs whose rows it adds to a table or a file
   */
  public Intent intent(
      String title, Function<Variables, Map<String, Value>> set, Supplier<List<String>> appended) {
    List<InputSample> samples = new ArrayList<>();
    if (journal.isDurable() && journal.header().source() == null) {
      try {
        for (String glob : appended.get()) {
          for (String path : Storage.match(glob)) {
            samples.add(InputSample.of(path));
          }
        }
      } catch (IOException e) {
        throw KeywayException.failed("cannot read an input: " + Storage.explain(e), e);
      }
    }
    return new Intent(journal, position, Secret.redact(title), set, samples);
  }
}
