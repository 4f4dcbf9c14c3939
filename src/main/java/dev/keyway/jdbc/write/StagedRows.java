package dev.keyway.jdbc.write;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.io.Part;
import dev.keyway.spill.Batches;
import java.nio.file.Path;
import java.util.List;

/**
 * What a job left for one write to publish.
 *
 * @param parts what the write's sink staged, in the order of the rows
 * @param spillFolder a local folder for rows that do not fit the heap
 */
public record StagedRows(List<Part> parts, Rejections rejections, Path spillFolder) {
  /** How many rows the sink accepted. */
  public long count() {
    return Batches.count(parts);
  }

  /** The rows, if the sink staged them as batches. */
  public Batches read(Schema schema) {
    return Batches.staged(parts, schema);
  }

  /** Refuses more rows than a set of positions can tell apart. */
  void requireNumberable() {
    if (count() + rejections.own() >= Integer.MAX_VALUE) {
      throw KeywayException.failed(
          "one update, upsert or delete takes at most %s rows; load them in several runs"
              .formatted(Integer.MAX_VALUE - 1));
    }
  }
}
