package dev.keyway.transforms.stream;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import dev.keyway.lookup.StreamJoin;
import dev.keyway.match.Matcher;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** Reads a file, a table or a query as it is now, on a worker. */
public interface SourceLoader extends Serializable {
  /** Examines the source again, since its files and columns may have changed. */
  Source open();

  /** Reads and indexes the columns that a lookup was planned with. */
  default Matcher load(StreamJoin join) {
    Source source = open();
    Schema planned = join.rule().reference();
    List<Split> splits = source.splits(positions(source, planned), 1);
    BatchBuilder all = new BatchBuilder(planned);
    for (int i = 0; i < splits.size(); i++) {
      int number = i;
      try {
        splits
            .get(number)
            .read(
                batch -> {
                  requireRoom(source, join.heapNeeded(new Size(all.size(), all.byteSize())));
                  all.appendAll(batch.withOrigins(row -> Origins.of(number, batch.origin(row))));
                });
      } catch (IOException e) {
        throw KeywayException.failed(Storage.cannotRead(source.name(), e), e);
      }
    }
    Batch rows = all.build();
    return join.index(
        rows,
        (row, problem) -> {
          String place = splits.get((int) Origins.split(rows.origin(row))).place();
          throw KeywayException.failed(
              place + " " + Origins.line(rows.origin(row)) + ": " + problem);
        });
  }

  private static int[] positions(Source source, Schema planned) {
    Schema now = source.schema();
    int[] positions = new int[planned.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = now.require(planned.name(i), source.name());
      if (now.type(positions[i]).kind() != planned.type(i).kind()) {
        throw KeywayException.failed(
            "the column %s of %s is now %s, but it was %s when the job was submitted; change it back, or submit the job again"
                .formatted(
                    KeywayException.quote(planned.name(i)),
                    source.name(),
                    now.type(positions[i]),
                    planned.type(i)));
      }
    }
    return positions;
  }

  private static void requireRoom(Source source, long needed) {
    long room = HeapBudget.RELOADED_REFERENCE.bytes();
    if (needed > room) {
      throw KeywayException.failed(
          "%s needs more than the %s MB that a worker's heap can spare for a reference that is reloaded; give the workers more heap, or look up in a table with Strategy.QUERY"
              .formatted(source.name(), room >> 20));
    }
  }
}
