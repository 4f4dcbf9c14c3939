package dev.keyway.jdbc.history;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.write.TableSink;
import dev.keyway.match.Keys;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Stages a history's rows in the table's types, without those that have no key or no time.
 *
 * @param effective the input's column of effective times, or -1
 * @param key the input's columns that hold the key
 */
public record HistorySink(TableSink table, Schema input, int effective, int[] key) implements Sink {
  @Override
  public Writer open(OutputStream out) throws IOException {
    Writer staged = Sink.batches().open(out);
    return (batch, rejects) -> staged.write(convert(batch, rejects), Rejects.FAIL);
  }

  public Batch convert(Batch batch, Rejects rejects) {
    for (int row = 0;
        effective >= 0 && batch.column(effective).mayHaveNulls() && row < batch.size();
        row++) {
      if (batch.column(effective).isNull(row)) {
        rejects
            .inColumn(input.name(effective))
            .reject(
                row,
                "the row with %s has no effective time; give it one, or filter such rows out"
                    .formatted(
                        Keys.describe(input.select(key).names(), batch.select(key).texts(row))));
      }
    }
    return table.convert(batch, rejects);
  }

  @Override
  public boolean stagesRejectedRows() {
    return table.stagesRejectedRows();
  }
}
