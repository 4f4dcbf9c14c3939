package dev.keyway.expression.eval;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import java.util.BitSet;
import java.util.stream.IntStream;

/** Remembers which rows of a batch failed, and passes on the first problem of each. */
public final class FailedRows implements Rejects {
  private final BitSet failed = new BitSet();
  private final int size;
  private final Rejects rejects;

  public FailedRows(int size, Rejects rejects) {
    this.size = size;
    this.rejects = rejects;
  }

  /** A node's value for each row. A row that fails is rejected once, and gives NULL. */
  public static Column evaluate(Node node, Batch rows, Rejects rejects) {
    FailedRows failed = new FailedRows(rows.size(), rejects);
    return failed.blank(node.evaluate(new SelectedRows(rows, failed)));
  }

  @Override
  public void reject(int row, String problem) {
    if (!failed.get(row)) {
      failed.set(row);
      rejects.reject(row, problem);
    }
  }

  boolean isEmpty() {
    return failed.isEmpty();
  }

  /** The column, with NULL in the rows that failed. */
  public Column blank(Column column) {
    return isEmpty()
        ? column
        : column.gather(
            IntStream.range(0, size).map(row -> failed.get(row) ? -1 : row).toArray(), size);
  }

  /** The rows that did not fail. */
  public Batch survivors(Batch batch) {
    return isEmpty() ? batch : batch.filter(row -> !failed.get(row));
  }
}
