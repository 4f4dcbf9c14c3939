package dev.keyway.engine.manifest;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** One run's folder for staged rows and for word from the workers. Everyone must see it. */
public record Workspace(String folder) implements Serializable {
  /** The file that the launcher makes, by which a worker knows that it shares the folder. */
  public static final String OWNER = "owner";

  private static final String MANIFEST = "manifest";
  private static final String PULSE = "pulse";
  private static final String FAILURE = "failure-";
  private static final String PROGRESS = "progress-";
  private static final String OWN_CLASSES = "dev.keyway.**;java.lang.*;java.util.*;!*";

  /** A path that no other attempt uses. */
  public String newPath(String prefix) {
    return path(prefix + UUID.randomUUID());
  }

  private String path(String name) {
    return folder + "/" + name;
  }

  public List<String> list(String prefix) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(folder))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith(prefix))
          .map(Path::toString)
          .sorted()
          .toList();
    }
  }

  /** Refuses to go on in a JVM that does not see the launcher's folder, or may not write to it. */
  public void checkShared() {
    if (!Files.exists(Path.of(path(OWNER))) || !Files.isWritable(Path.of(folder))) {
      throw KeywayException.invalid(
          "a worker cannot use the staging folder "
              + folder
              + "; give --temp-dir a folder that the launcher and every worker mount at one path and may write to");
    }
  }

  public void writeManifest(TaskResult manifest) throws IOException {
    write(path(MANIFEST), manifest);
  }

  /** The sum of all results, once the job has succeeded. */
  public TaskResult readManifest() throws IOException {
    return read(path(MANIFEST), TaskResult.class);
  }

  /** Whether the job's last task has ended. */
  public boolean hasManifest() throws IOException {
    return !list(MANIFEST).isEmpty();
  }

  /** Shows workers, by a number that keeps changing, that the launcher is alive. */
  public void writePulse(long pulse) throws IOException {
    write(path(PULSE), pulse);
  }

  /** The launcher's latest pulse, unless there is none to be read just now. */
  public Optional<Long> readPulse() {
    try {
      return Optional.of(read(path(PULSE), Long.class));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  public void writeFailure(Failure failure) throws IOException {
    write(newPath(FAILURE), failure);
  }

  /** The failure nearest the start of the input, if a task could report one. */
  public Optional<Failure> readFailure() throws IOException {
    List<Failure> failures = new ArrayList<>();
    for (String path : list(FAILURE)) {
      failures.add(read(path, Failure.class));
    }
    return failures.stream().min(Comparator.comparingLong(Failure::order));
  }

  public void writeProgress(int split, long rows) throws IOException {
    write(path(PROGRESS + split), rows);
  }

  /** About how many rows the {@code read} steps have read so far. */
  public long readProgress() throws IOException {
    long rows = 0;
    for (String path : list(PROGRESS)) {
      rows += read(path, Long.class);
    }
    return rows;
  }

  private void write(String path, Serializable message) throws IOException {
    String draft = newPath("draft-");
    try (ObjectOutputStream out =
        new ObjectOutputStream(new BufferedOutputStream(Storage.create(draft)))) {
      out.writeObject(message);
    }
    Files.move(Path.of(draft), Path.of(path), StandardCopyOption.ATOMIC_MOVE);
  }

  private static <T> T read(String path, Class<T> type) throws IOException {
    try (ObjectInputStream in =
        new ObjectInputStream(new BufferedInputStream(Storage.open(path)))) {
      in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(OWN_CLASSES));
      return type.cast(in.readObject());
    } catch (ClassNotFoundException e) {
      throw new IOException(path + " was written by another version of Keyway", e);
    }
  }
}
