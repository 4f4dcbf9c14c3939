package dev.keyway.engine;

import dev.keyway.data.Origins;
import dev.keyway.engine.manifest.Workspace;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all tasks of one expanded graph have in common.
 *
 * @param workspace null if batches travel inside the PCollections instead
 * @param places what a message calls each split, by its number
 * @param leastKeys how many keys a shuffle needs to keep every thread busy
 */
public record Job(String id, @Nullable Workspace workspace, List<String> places, int leastKeys)
    implements Serializable {
  String place(long origin) {
    long split = Origins.split(origin);
    return split < 0 || split >= places.size()
        ? "a row"
        : places.get((int) split) + " " + Origins.line(origin);
  }
}
