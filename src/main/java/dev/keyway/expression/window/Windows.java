package dev.keyway.expression.window;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.expression.Computation;
import dev.keyway.expression.NameScope;
import dev.keyway.expression.eval.FailedRows;
import dev.keyway.expression.eval.Node;
import dev.keyway.match.Order;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The windows of one step. Rows first get the <em>prepared</em> columns that the windows read, such
 * as a computed argument, and then each window in turn adds a column for each of its functions.
 */
public final class Windows {
  /** Each needs a shuffle of its own. */
  private static final int MOST_WINDOWS = 32;

  private final Schema input;
  private final List<Prepared> prepared = new ArrayList<>();
  private final List<Window> windows = new ArrayList<>();
  private final List<Result> results = new ArrayList<>();

  /**
   * A column that is computed before the windows.
   *
   * @param sql how it was written in a window's clause; empty for any other
   * @param column the step's column that it serves
   */
  private record Prepared(Node value, String sql, String column) {}

  /** One of a window's functions. */
  private record Result(Window window, int number) {}

  public Windows(Schema input) {
    this.input = input;
  }

  /** What names mean in one of the step's columns. Its nodes read what {@link #arrange} gives. */
  public NameScope scopeOf(Computation computation) {
    return new WindowBinder(this, input, computation);
  }

  /** The position of a value among the input's columns and the prepared ones. */
  int prepare(Node value, String sql, String column) {
    if (value instanceof Node.Input plain) {
      return plain.position();
    }
    for (int i = 0; i < prepared.size(); i++) {
      if (sql.isEmpty() ? prepared.get(i).value() == value : prepared.get(i).sql().equals(sql)) {
        return input.size() + i;
      }
    }
    prepared.add(new Prepared(value, sql, column));
    return input.size() + prepared.size() - 1;
  }

  /** The window with this partitioning and order, which all its functions share. */
  Window window(int[] partition, List<Order> within) {
    for (Window window : windows) {
      if (Arrays.equals(window.partition(), partition) && window.within().equals(within)) {
        return window;
      }
    }
    if (windows.size() == MOST_WINDOWS) {
      throw KeywayException.invalid(
          "one step may have " + MOST_WINDOWS + " different windows; move some to a second derive");
    }
    windows.add(new Window(partition, within));
    return windows.get(windows.size() - 1);
  }

  /** Has a function computed, and gives the node that reads its result. */
  Node add(Window window, WindowFunction function, String column) {
    results.add(new Result(window, window.functions().size()));
    window.functions().add(function);
    return new Node.Input(input.size() + results.size() - 1, function.type(), column);
  }

  /** The windows, in the order in which they add their columns. */
  public List<Window> all() {
    return windows;
  }

  /** The columns that {@link #prepare(Batch, Rejects)} gives. */
  public Schema preparedSchema() {
    Schema schema = input;
    for (Prepared column : prepared) {
      schema = schema.append(new Field(column.sql(), column.value().type()));
    }
    return schema;
  }

  /** Adds the prepared columns. */
  public Batch prepare(Batch rows, Rejects rejects) {
    Batch all = rows;
    for (Prepared column : prepared) {
      all =
          all.with(
              all.width(),
              FailedRows.evaluate(column.value(), rows, rejects.inColumn(column.column())));
    }
    return all;
  }

  /**
   * Of rows that have passed all the windows, the input's columns and then the functions' results.
   */
  public Batch arrange(Batch rows) {
    Column[] columns = Arrays.copyOf(rows.columns(), input.size() + results.size());
    for (int i = 0; i < results.size(); i++) {
      Result result = results.get(i);
      int earlier =
          windows.subList(0, windows.indexOf(result.window())).stream()
              .mapToInt(window -> window.functions().size())
              .sum();
      columns[input.size() + i] =
          rows.column(input.size() + prepared.size() + earlier + result.number());
    }
    return rows.withColumns(columns);
  }
}
