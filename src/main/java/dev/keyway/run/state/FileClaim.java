package dev.keyway.run.state;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.io.FileVersion;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Binding;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * One run's hold on one file of a loop with {@code move_to}, from before it is read until it is
 * moved. Its journal lies in that folder, where every user and machine that loads the file finds
 * it.
 */
public final class FileClaim implements AutoCloseable {
  private static final String PREFIX = ".keyway-loading-";
  private static final String SUFFIX = ".tmp";

  private final String source;
  private final String target;
  private final Journal journal;
  private final FileVersion version;

  private FileClaim(String source, String target, Journal journal, FileVersion version) {
    this.source = source;
    this.target = target;
    this.journal = journal;
    this.version = version;
  }

  /**
   * Waits until no other run has a file, and settles what an earlier run left of it.
   *
   * @param pass the loop's file, bound for this one
   * @return nothing if another run has loaded and moved it in the meantime
   */
  public static Optional<FileClaim> take(
      String source, String moveTo, Binding pass, Recovery recovery) {
    Journal journal = null;
    FileClaim claim = null;
    try {
      String key = canonical(source) + (Storage.isLocal(moveTo) ? "" : moveTo);
      journal =
          recovery.open(
              folder(moveTo, recovery),
              PREFIX + Checkpoint.digest(key) + SUFFIX,
              Storage.shorten(source));
      FileVersion version = Intent.version(source);
      if (version != null) {
        FileClaim taken =
            new FileClaim(source, Storage.resolve(moveTo, Storage.name(source)), journal, version);
        taken.prepare(pass, recovery);
        claim = taken;
      }
      return Optional.ofNullable(claim);
    } catch (IOException e) {
      throw KeywayException.failed(
          "cannot keep the record of loading %s: %s"
              .formatted(Storage.shorten(source), Storage.explain(e)),
          e);
    } finally {
      if (claim == null && journal != null) {
        journal.close();
      }
    }
  }

  private static String canonical(String path) throws IOException {
    return Storage.isLocal(path)
        ? new File(new File(path).getParentFile().getCanonicalFile(), Storage.name(path)).getPath()
        : path;
  }

  /** Object storage has no locks, so there the state folder serves. */
  private static Path folder(String moveTo, Recovery recovery) throws IOException {
    if (Storage.isLocal(moveTo)) {
      return Path.of(moveTo);
    }
    RunRecord.makePrivate(recovery.options().stateDir());
    return recovery.options().stateDir();
  }

  /** Removes the records of runs that were killed just after their move. */
  public static void sweep(String moveTo, Recovery recovery) {
    try (DirectoryStream<Path> records =
        Files.newDirectoryStream(folder(moveTo, recovery), PREFIX + "*" + SUFFIX)) {
      for (Path record : records) {
        try (Journal journal =
            Journal.tryOpen(requireNonNull(record.getParent()), record.getFileName().toString())
                .orElse(null)) {
          if (journal != null && isDone(journal) && isMoved(journal.header().subject(), moveTo)) {
            journal.finish();
          }
        }
      }
    } catch (IOException | KeywayException stays) {
      // A record that matters is met again when its file is taken.
    }
  }

  private static boolean isMoved(String source, String moveTo) throws IOException {
    return !Storage.exists(source) && Storage.exists(Storage.resolve(moveTo, Storage.name(source)));
  }

  private static boolean isDone(Journal journal) {
    Mark whole = journal.find("");
    return whole != null && whole.state() == Mark.State.DONE;
  }

  private void prepare(Binding pass, Recovery recovery) throws IOException {
    Optional<KeywayException> doubt = recovery.settle(journal, pass);
    if (doubt.isPresent()) {
      throw doubt.get();
    }
    boolean goesOn =
        journal.hasPublished()
            && (version.equals(journal.header().source()) || isAssumedLoaded(recovery));
    // A move between two disks copies first, so a kill can leave the file in both places.
    boolean wasMoving = goesOn && isDone(journal) && version.equals(journal.header().source());
    if (Storage.exists(target) && !(wasMoving && Storage.size(target) == version.size())) {
      throw KeywayException.failed(
          target
              + " exists, so "
              + source
              + " may have been loaded before; remove or rename one of them");
    }
    if (!goesOn) {
      journal.start(source, version, Map.of());
    }
    journal.guardWith(
        () -> {
          if (!version.equals(Intent.version(source))) {
            throw KeywayException.failed(
                Storage.shorten(source)
                    + " changed while it was being loaded; rerun once it is complete");
          }
        });
  }

  private boolean isAssumedLoaded(Recovery recovery) {
    Boolean assumed = recovery.options().assumesLoaded();
    if (assumed == null) {
      throw changed();
    }
    return assumed;
  }

  private KeywayException changed() {
    return new KeywayException(
        KeywayException.Kind.PUBLISHED,
        "%s has changed since rows of it were published, so it stays where it is. If it now holds only new rows, rerun with --assume not-loaded to load it whole. To go on as if it had not changed, rerun with --assume loaded"
            .formatted(Storage.shorten(source)),
        null);
  }

  /** Tells this delivery of the file from others with its name. */
  public String id() {
    return source + journal.header().source();
  }

  /** The place of the pass that loads it. */
  public Checkpoint checkpoint() {
    return journal.root();
  }

  /** Moves the file, if it is still the one that was read, and returns its new path. */
  public String move() {
    try {
      FileVersion now = Intent.version(source);
      if (!version.equals(now)) {
        throw now == null
            ? KeywayException.failed(
                Storage.shorten(source) + " is loaded, but is no longer there to be moved")
            : changed();
      }
      Storage.move(source, target);
      // No system can check and move in one step, so a change in between is taken back.
      if (Storage.size(target) != version.size() && !Storage.exists(source)) {
        Storage.move(target, source);
        throw changed();
      }
      journal.finish();
      return target;
    } catch (IOException e) {
      throw KeywayException.failed(
          "%s is loaded, but cannot be moved: %s. The next run moves it without loading it again"
              .formatted(Storage.shorten(source), Storage.explain(e)),
          e);
    }
  }

  @Override
  public void close() {
    journal.close();
  }
}
