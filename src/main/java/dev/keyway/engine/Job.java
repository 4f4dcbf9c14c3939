package dev.keyway.engine;

import dev.keyway.data.Origins;
import dev.keyway.engine.manifest.Workspace;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What all tasks of one translated graph have in common.
 *
 * @param workspace null in a caller's own pipeline, which has no launcher
 * @param places what a message calls each split, by its number
 * @param references the exchanges that lookups look in
 */
public record Job(
    String id,
    @Nullable Workspace workspace,
    Workers workers,
    List<String> places,
    Set<Integer> references)
    implements Serializable {

  String place(long origin) {
    long split = Origins.split(origin);
    return split < 0 || split >= places.size()
        ? "a row"
        : places.get((int) split) + " " + Origins.line(origin);
  }

  /** A local folder for the files that a task spills and reads back itself. */
  public Path scratch() {
    return Path.of(
        workspace == null || !workers.isLocal()
            ? System.getProperty("java.io.tmpdir")
            : workspace.localFolder());
  }
}
