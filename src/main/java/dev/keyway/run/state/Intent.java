package dev.keyway.run.state;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.io.FileVersion;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records one publication in a {@link Journal}: what it is about to commit and rename, and then how
 * that went. After a kill in between, {@link Recovery} finds out from this what took effect.
 */
public final class Intent {
  private final Journal journal;
  private final String position;
  private final String title;
  private final Function<Variables, Map<String, Value>> set;
  private final List<InputSample> appended;
  private @Nullable Mark announced;

  /**
   * A transaction that is about to commit.
   *
   * @param id by which the database can tell its outcome; null if a statement may commit it early
   */
  public record Pending(Database database, @Nullable String id) {}

  Intent(
      Journal journal,
      String position,
      String title,
      Function<Variables, Map<String, Value>> set,
      List<InputSample> appended) {
    this.journal = journal;
    this.position = position;
    this.title = title;
    this.set = set;
    this.appended = appended;
  }

  /** Whether the journal outlasts the run. If not, nothing need be announced. */
  public boolean isKept() {
    return journal.isDurable();
  }

  /**
   * Writes down what is about to become visible. It may be called again, as more is known.
   *
   * @param commits in the order in which they will commit
   * @param drafts the local draft of each output file
   */
  public void announce(Variables variables, List<Pending> commits, Map<String, Path> drafts) {

    List<Mark.Output> outputs = new ArrayList<>();
    drafts.forEach(
        (path, draft) -> outputs.add(new Mark.Output(path, draft.toString(), version(path))));
    List<Mark.Commit> transactions =
        commits.stream()
            .map(
                pending ->
                    new Mark.Commit(
                        pending.database().name(),
                        pending.database().location(),
                        pending.id(),
                        false))
            .toList();
    journal.checkGuard();
    put(
        new Mark(
            position,
            Mark.State.PUBLISHING,
            title,
            SavedValue.of(set.apply(variables)),
            appended,
            transactions,
            outputs));
    journal.force();
  }

  /** The version of a file, or null if it is absent. */
  static @Nullable FileVersion version(String path) {
    try {
      return Storage.versionIfExists(path);
    } catch (IOException e) {
      throw KeywayException.failed(Storage.cannotRead(path, e), e);
    }
  }

  /** Notes that the announced transaction at some position has committed. */
  public void committed(int index) {
    if (announced != null) {
      List<Mark.Commit> commits = new ArrayList<>(announced.commits());
      Mark.Commit commit = commits.get(index);
      commits.set(
          index, new Mark.Commit(commit.connection(), commit.location(), commit.id(), true));
      put(announced.with(commits));
    }
  }

  /** Notes that all of it is visible. */
  public void done() {
    if (announced != null) {
      put(announced.in(Mark.State.DONE));
    }
  }

  /** Notes that none of it took effect. */
  public void withdraw() {
    if (announced != null) {
      put(announced.in(Mark.State.WITHDRAWN));
    }
  }

  private void put(Mark mark) {
    journal.put(mark);
    announced = mark;
  }
}
