package dev.keyway.run.state;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Variables;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.run.outline.Loop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** Decides where a run starts, from the journal of an unfinished one with the same parameters. */
public final class RunRecord {
  private RunRecord() {}

  /**
   * A run's journal, and the variables with which it begins: those of the first try if it resumes.
   */
  public record Opened(Journal journal, Variables start) {}

  /** Waits for any other run of the file with these parameters to end. */
  public static Opened open(Binding job, Variables start, Recovery recovery) {
    PipelineFile file = job.file();
    boolean hasParts =
        file.loops() ? new Loop(job).moveTo().isEmpty() : !file.entries("run").isEmpty();
    if (!hasParts) {
      return new Opened(Journal.inMemory(), start);
    }
    Path folder = recovery.options().stateDir();
    Journal journal = null;
    try {
      String path = file.path().toRealPath().toString();
      String name = Checkpoint.digest(path + job.identity()) + ".jsonl";
      makePrivate(folder);
      journal = recovery.open(folder, name, file.path() + " with these parameters");
      if (resumes(journal, job, recovery)) {
        return new Opened(journal, new Variables(SavedValue.restore(journal.header().variables())));
      }
      journal.start(path, null, start.values());
      return new Opened(journal, start);
    } catch (IOException | RuntimeException e) {
      if (journal != null) {
        journal.close();
      }
      throw e instanceof IOException failure
          ? KeywayException.invalid(
              "cannot keep the record of this run in %s: %s; choose another folder with --state-dir"
                  .formatted(folder, Storage.explain(failure)),
              e)
          : (RuntimeException) e;
    }
  }

  /** Records hold variables, and so data. */
  static void makePrivate(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
      if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
      }
    }
  }

  private static boolean resumes(Journal journal, Binding job, Recovery recovery)
      throws IOException {
    RerunOptions.Start start = recovery.options().start();
    if (start == RerunOptions.Start.RESTART || !journal.hasPublished()) {
      return false;
    }
    Optional<KeywayException> doubt = recovery.settle(journal, job);
    if (start == RerunOptions.Start.PLAIN) {
      refuseRepeat(journal, job);
      return false;
    }
    if (doubt.isPresent()) {
      throw doubt.get();
    }
    return journal.hasPublished();
  }

  private static void refuseRepeat(Journal journal, Binding job) throws IOException {
    for (Mark mark : journal.beneath("")) {
      for (InputSample input : mark.appended()) {
        if (input.isUnchanged()) {
          throw KeywayException.invalid(
              "the last run of %s did not finish, and %s %s the rows of %s, which has not changed. Use --resume to go on from where it stopped, or --restart to start at the top and append them again"
                  .formatted(
                      job.file().path(),
                      mark.title(),
                      mark.state() == Mark.State.DONE ? "had appended" : "may have appended",
                      Storage.shorten(input.path())));
        }
      }
    }
  }
}
