package dev.keyway.run.state;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import dev.keyway.jdbc.Database;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.run.outline.Walk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Opens journals, and settles the publication that a kill or a failure left in one: it asks the
 * databases and looks at the files. Where only renames were left to do, it does them.
 */
public final class Recovery {
  private static final long POLL_MILLIS = 100;

  private final RerunOptions options;
  private final Consumer<String> notices;
  private final Pause pause;

  /** Waits for a while, and throws if the run is asked to stop. */
  @FunctionalInterface
  public interface Pause {
    void forMillis(long millis) throws IOException;
  }

  /** Takes a listener for what the user should hear, a line at a time. */
  public Recovery(RerunOptions options, Consumer<String> notices, Pause pause) {
    this.options = options;
    this.notices = notices;
    this.pause = pause;
  }

  RerunOptions options() {
    return options;
  }

  void tell(String notice) {
    notices.accept(notice);
  }

  /** Opens a journal, once no other run has it. */
  Journal open(Path folder, String name, String subject) throws IOException {
    Optional<Journal> journal = Journal.tryOpen(folder, name);
    if (journal.isEmpty()) {
      tell("Waiting for another run, which is at work on " + subject);
    }
    while (journal.isEmpty()) {
      pause.forMillis(POLL_MILLIS);
      journal = Journal.tryOpen(folder, name);
    }
    return journal.get();
  }

  /**
   * Leaves each publication of a journal done or withdrawn, as far as it can.
   *
   * @param job the file whose connections, or whose children's, the journal names
   * @return the failure for one whose outcome cannot be known
   */
  Optional<KeywayException> settle(Journal journal, Binding job) throws IOException {
    for (Mark mark : List.copyOf(journal.beneath(""))) {
      if (mark.state() == Mark.State.PUBLISHING) {
        Optional<KeywayException> doubt = settle(journal, mark, job);
        if (doubt.isPresent()) {
          return doubt;
        }
      }
    }
    journal.rewind();
    return Optional.empty();
  }

  private Optional<KeywayException> settle(Journal journal, Mark mark, Binding job)
      throws IOException {
    List<String> published = new ArrayList<>();
    List<String> unpublished = new ArrayList<>();
    List<String> unknown = new ArrayList<>();
    for (Mark.Commit commit : mark.commits()) {
      wasCommitted(commit, job)
          .map(isCommitted -> isCommitted ? published : unpublished)
          .orElse(unknown)
          .add("connection " + KeywayException.quote(commit.connection()));
    }
    // Files are renamed only after every commit.
    boolean mayHaveRenamed = unpublished.isEmpty() && unknown.isEmpty();
    List<Mark.Output> ready = new ArrayList<>();
    List<Mark.Output> blocked = new ArrayList<>();
    for (Mark.Output output : mark.outputs()) {
      boolean hasDraft = Storage.exists(output.draft());
      boolean isUntouched = Objects.equals(Intent.version(output.path()), output.previous());
      if (hasDraft && isUntouched) {
        ready.add(output);
      } else if (mayHaveRenamed && !isUntouched && !(hasDraft && Storage.isLocal(output.path()))) {
        published.add(Storage.shorten(output.path()));
      } else {
        unpublished.add(Storage.shorten(output.path()));
        blocked.addAll(hasDraft ? List.of(output) : List.of());
      }
    }
    boolean isKnown = unknown.isEmpty() && (published.isEmpty() || unpublished.isEmpty());
    Boolean isLoaded = isKnown ? Boolean.valueOf(!published.isEmpty()) : options.assumesLoaded();
    if (isLoaded == null) {
      return Optional.of(doubt(mark, published, unpublished, unknown));
    }
    if (isLoaded) {
      for (Mark.Output output : ready) {
        Storage.copy(output.draft(), output.path());
        tell(
            "Published "
                + Storage.shorten(output.path())
                + ", which an earlier run had left ready");
      }
      setAside(blocked);
    }
    journal.put(mark.in(isLoaded ? Mark.State.DONE : Mark.State.WITHDRAWN));
    Journal.deleteDrafts(mark);
    return Optional.empty();
  }

  /** Keeps the rows of drafts whose destinations have changed since. */
  private void setAside(List<Mark.Output> blocked) throws IOException {
    for (Mark.Output output : blocked) {
      String aside = output.path() + ".unpublished";
      Storage.copy(output.draft(), aside);
      tell(
          "%s has changed since an earlier run was to replace it. That run's file is now %s"
              .formatted(Storage.shorten(output.path()), Storage.shorten(aside)));
    }
  }

  private static KeywayException doubt(
      Mark mark, List<String> published, List<String> unpublished, List<String> unknown) {
    String state =
        unknown.isEmpty()
            ? "It published to %s, but not to %s"
                .formatted(String.join(" and ", published), String.join(" and ", unpublished))
            : "Keyway cannot tell whether %s committed".formatted(String.join(" and ", unknown));
    return new KeywayException(
        KeywayException.Kind.PUBLISHED,
        "an earlier run ended while it was publishing %s. %s. Look there, and then rerun with --assume loaded to go on after it, or with --assume not-loaded to load it again"
            .formatted(mark.title(), state),
        null);
  }

  private static Optional<Boolean> wasCommitted(Mark.Commit commit, Binding job) {
    String id = commit.id();
    if (commit.isCommitted() || id == null) {
      return commit.isCommitted() ? Optional.of(true) : Optional.empty();
    }
    return databases(job, commit.connection()).stream()
        .filter(database -> database.location().equals(commit.location()))
        .findFirst()
        .flatMap(database -> database.dialect().wasCommitted(database, id));
  }

  /** The connections with some name, in all the files of a job. */
  private static List<Database> databases(Binding job, String name) {
    List<Database> found = new ArrayList<>();
    new Walk() {
      @Override
      protected void steps(Binding binding) {
        ConfigNode settings = binding.file().section("connections").get(name);
        if (settings != null && binding.canFill(settings)) {
          binding.connection(name).ifPresent(found::add);
        }
      }
    }.pass(job);
    return found;
  }
}
