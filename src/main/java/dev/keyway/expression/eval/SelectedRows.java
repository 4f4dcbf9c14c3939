package dev.keyway.expression.eval;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a batch that reach one part of an expression, numbered from 0. */
public final class SelectedRows implements Rejects {
  private final Column[] columns;
  private final int @Nullable [] selected;
  private final int size;
  private final Rejects rejects;

  public SelectedRows(Batch batch, Rejects rejects) {
    this(batch.columns(), null, batch.size(), rejects);
  }

  private SelectedRows(Column[] columns, int @Nullable [] selected, int size, Rejects rejects) {
    this.columns = columns;
    this.selected = selected;
    this.size = size;
    this.rejects = rejects;
  }

  int size() {
    return size;
  }

  /** The numbers of all these rows. */
  int[] all() {
    int[] rows = new int[size];
    for (int row = 0; row < size; row++) {
      rows[row] = row;
    }
    return rows;
  }

  Column column(int position) {
    return selected == null ? columns[position] : columns[position].gather(selected, size);
  }

  Column[] evaluate(List<Node> nodes) {
    Column[] values = new Column[nodes.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = nodes.get(i).evaluate(this);
    }
    return values;
  }

  /** The first {@code count} of some rows, which must ascend. */
  SelectedRows subset(int[] rows, int count) {
    if (count == size) {
      return this;
    }
    int[] narrowed = new int[count];
    for (int i = 0; i < count; i++) {
      narrowed[i] = selected == null ? rows[i] : selected[rows[i]];
    }
    return new SelectedRows(columns, narrowed, count, rejects);
  }

  /** The same rows with other columns. */
  SelectedRows over(Column[] newColumns) {
    return new SelectedRows(newColumns, null, size, this);
  }

  @Override
  public void reject(int row, String problem) {
    rejects.reject(selected == null ? row : selected[row], problem);
  }
}
