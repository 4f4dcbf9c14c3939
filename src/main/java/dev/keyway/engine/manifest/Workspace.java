package dev.keyway.engine.manifest;

import dev.keyway.io.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * One run's staging folder, on any file system that the launcher and all workers can reach. It
 * holds the staged parts, and the messages between them. Each file is written once, so it needs no
 * locks, and suits object storage.
 *
 * @param localFolder on the launcher's disk, for the spill files of tasks that run in its JVM
 */
public record Workspace(String folder, String localFolder) implements Serializable {
  /** The file that the launcher makes, by which a worker knows that it shares the folder. */
  public static final String OWNER = "owner";

  private static final String MANIFEST = "manifest";
  private static final String FAILURE = "failure-";

  /** The folder of signals: empty files whose names are the message, so one listing reads all. */
  private static final String SIGNALS = "signals";

  private static final String HEARTBEAT = "heartbeat-";
  private static final String PROGRESS = "progress-";
  private static final String STOP = "stop";

  private static final String OWN_CLASSES = "dev.keyway.**;java.lang.*;java.util.*;!*";

  /** A workspace in a local folder. */
  public Workspace(String folder) {
    this(folder, folder);
  }

  /** A path in the staging folder that no other attempt uses. */
  public String newPath(String prefix) {
    return Storage.resolve(folder, prefix + UUID.randomUUID());
  }

  /** The same in the local folder. */
  public String newLocalPath(String prefix) {
    return Storage.resolve(localFolder, prefix + UUID.randomUUID());
  }

  /** The files of both folders whose names begin with a prefix. */
  public List<String> list(String prefix) throws IOException {
    List<String> paths = new ArrayList<>(list(folder, prefix));
    if (!localFolder.equals(folder)) {
      paths.addAll(list(localFolder, prefix));
    }
    return paths;
  }

  private static List<String> list(String folder, String prefix) throws IOException {
    return Storage.list(folder).stream()
        .filter(path -> Storage.name(path).startsWith(prefix))
        .toList();
  }

  /** Whether the launcher's folder is there, and this JVM may write to it. */
  public boolean isShared() throws IOException {
    return Storage.exists(Storage.resolve(folder, OWNER))
        && (!Storage.isLocal(folder) || Files.isWritable(Path.of(folder)));
  }

  public void writeManifest(TaskResult manifest) throws IOException {
    write(Storage.resolve(folder, MANIFEST), manifest);
  }

  /** The sum of all results, once the job has succeeded. */
  public TaskResult readManifest() throws IOException {
    return read(Storage.resolve(folder, MANIFEST), TaskResult.class);
  }

  public void writeFailure(Failure failure) throws IOException {
    String name = FAILURE + UUID.randomUUID();
    write(Storage.resolve(folder, name), failure);
    signal(name);
  }

  /** The failure nearest the start of the input, if a task could report one. */
  public Optional<Failure> readFailure() throws IOException {
    List<Failure> failures = new ArrayList<>();
    for (String name : signals(FAILURE)) {
      failures.add(read(Storage.resolve(folder, FAILURE + name), Failure.class));
    }
    return failures.stream().min(Comparator.comparingLong(Failure::order));
  }

  /** Shows workers that the launcher is alive. The numbers count up from 1. */
  public void writeHeartbeat(long number) throws IOException {
    signal(HEARTBEAT + number);
    Storage.delete(signalPath(HEARTBEAT + (number - 1)));
  }

  /** The number of the launcher's latest heartbeat; 0 before the first. */
  public long readHeartbeat() throws IOException {
    return signals(HEARTBEAT).stream().mapToLong(Long::parseLong).max().orElse(0);
  }

  /** Tells the workers that the launcher has given up the run. */
  public void writeStop() throws IOException {
    signal(STOP);
  }

  /** Whether the launcher has given up the run, or has ended it and removed the folder. */
  public boolean isStopped() throws IOException {
    return Storage.exists(signalPath(STOP)) || !isShared();
  }

  /** Raises the number of rows that a worker has read. */
  public void writeProgress(String worker, long rowsBefore, long rows) throws IOException {
    signal(PROGRESS + worker + "-" + rows);
    Storage.delete(signalPath(PROGRESS + worker + "-" + rowsBefore));
  }

  /** About how many rows the {@code read} steps have read so far. */
  public long readProgress() throws IOException {
    if (!Files.exists(Path.of(localFolder))) {
      throw new NoSuchFileException(localFolder);
    }
    Map<String, Long> rowsByWorker = new HashMap<>();
    for (String signal : signals(PROGRESS)) {
      String[] parts = signal.split("-", 2);
      rowsByWorker.merge(parts[0], Long.parseLong(parts[1]), Math::max);
    }
    return rowsByWorker.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The folder of signals, which the launcher must make if the file system has real folders. */
  public String signalFolder() {
    return Storage.resolve(folder, SIGNALS);
  }

  private String signalPath(String name) {
    return Storage.resolve(signalFolder(), name);
  }

  private void signal(String name) throws IOException {
    Storage.create(signalPath(name)).close();
  }

  /** The rest of the name of each signal that begins with a prefix. */
  private List<String> signals(String prefix) throws IOException {
    return list(signalFolder(), prefix).stream()
        .map(path -> Storage.name(path).substring(prefix.length()))
        .toList();
  }

  private static void write(String path, Serializable message) throws IOException {
    try (ObjectOutputStream out =
        new ObjectOutputStream(new BufferedOutputStream(Storage.create(path)))) {
      out.writeObject(message);
    }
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
