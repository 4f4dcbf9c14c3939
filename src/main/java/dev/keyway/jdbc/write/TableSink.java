package dev.keyway.jdbc.write;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.spill.Batches;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Stages rows in a table's types, without those that the table would refuse.
 *
 * @param inputs for each column, the input's; any further columns are NULL
 * @param key the positions among the columns that must not be NULL because they are the key of an
 *     upsert or a history
 */
public record TableSink(int[] inputs, List<SqlColumn> columns, int[] key, ChangeFeed feed)
    implements Sink {
  @Override
  public Writer open(OutputStream out) throws IOException {
    Writer staged = Sink.batches().open(out);
    return (batch, rejects) -> staged.write(convert(batch, rejects), Rejects.FAIL);
  }

  public Batch convert(Batch batch, Rejects rejects) {
    Batch selected = batch.select(inputs);
    for (int i = inputs.length; i < columns.size(); i++) {
      selected =
          selected.with(i, Column.constant(columns.get(i).type().type(), null, batch.size()));
    }
    return feed.isPlain()
        ? ColumnCoercion.fit(selected, columns, key, rejects)
        : feed.stage(batch, selected, this, rejects);
  }

  @Override
  public boolean stagesRejectedRows() {
    return feed.isSnapshot();
  }

  /** The columns of what {@link #convert} gives. */
  Schema schema() {
    return feed.schema(SqlColumn.schema(columns));
  }

  /** Reads back what it staged. */
  public Batches read(List<Part> parts) {
    return Batches.staged(parts, schema());
  }
}
