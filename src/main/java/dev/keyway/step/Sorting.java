package dev.keyway.step;

import dev.keyway.data.Schema;
import dev.keyway.engine.Context;
import dev.keyway.io.Size;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.ExternalSorter;
import java.nio.file.Path;

/** Sorts rows. */
final class Sorting {
  private Sorting() {}

  static long heap() {
    return Runtime.getRuntime().maxMemory() / 4 / Runtime.getRuntime().availableProcessors();
  }

  static Path scratch(Context context) {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  static ExternalSorter sorter(Schema schema, RowOrder order, Size expected, Context context) {
    return new ExternalSorter(schema, order, expected, heap(), () -> scratch(context));
  }
}
