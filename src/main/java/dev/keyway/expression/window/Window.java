package dev.keyway.expression.window;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.match.Order;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.spill.PagedRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One way to partition and order rows, and the functions that are computed in it. */
public final class Window {
  /** How a row differs from the one before it. A greater mark implies the lesser. */
  private static final int NEW_PEERS = 1;

  private static final int NEW_PARTITION = 2;

  private final int[] partition;
  private final RowOrder order;
  private final List<WindowFunction> functions = new ArrayList<>();

  Window(int[] partition, List<Order> within) {
    this.partition = partition;
    order =
        new RowOrder(
            Stream.concat(
                    Arrays.stream(partition).mapToObj(column -> new Order(column, false, false)),
                    within.stream())
                .toList());
  }

  /** The columns whose values a partition's rows share. */
  public int[] partition() {
    return partition.clone();
  }

  /** The columns that order a partition's rows. */
  public List<Order> within() {
    return order.columns().subList(partition.length, order.columns().size());
  }

  List<WindowFunction> functions() {
    return functions;
  }

  /** The columns that {@link #compute} gives: the input's, and then one for each function. */
  public Schema output(Schema input) {
    Schema output = input;
    for (WindowFunction function : functions) {
      output = output.append(new Field("window " + output.size(), function.type()));
    }
    return output;
  }

  /** The order in which {@link #compute} needs its rows. */
  public RowOrder order() {
    return order;
  }

  /**
   * Computes the functions for whole partitions.
   *
   * @param sorted gives the rows to a consumer, in {@link #order}
   * @param heap how much of them may stay in memory; the rest goes to the folder
   */
  public void compute(
      Schema input,
      Consumer<Consumer<Batch>> sorted,
      long heap,
      Path folder,
      Consumer<Batch> output)
      throws IOException {
    try (PagedRows rows = new PagedRows(input.append(new Field("mark", Type.INT)), heap, folder)) {
      sorted.accept(new Marker(rows));
      List<Function<Page, Column>> started =
          functions.stream().map(function -> function.start().apply(rows)).toList();
      SpanFinder partitions = new SpanFinder(rows, input.size(), NEW_PARTITION);
      SpanFinder peers = new SpanFinder(rows, input.size(), NEW_PEERS);
      for (int number = 0; number < rows.pages(); number++) {
        Page page =
            new Page(
                rows.page(number),
                rows.start(number),
                partitions.onPage(number),
                peers.onPage(number));
        Column[] columns = Arrays.copyOf(page.rows().columns(), input.size() + started.size());
        for (int i = 0; i < started.size(); i++) {
          columns[input.size() + i] = started.get(i).apply(page);
        }
        output.accept(page.rows().withColumns(columns));
      }
    }
  }

  /** Stores sorted rows with a last column that marks where partitions and peers begin. */
  private final class Marker implements Consumer<Batch> {
    private final PagedRows rows;
    private @Nullable Batch lastKeys;

    Marker(PagedRows rows) {
      this.rows = rows;
    }

    @Override
    public void accept(Batch batch) {
      Batch keys = order.keys(batch);
      ColumnBuilder marks = new ColumnBuilder(Type.INT, batch.size());
      marks.appendLong(
          lastKeys == null ? NEW_PARTITION : mark(lastKeys, lastKeys.size() - 1, keys, 0));
      for (int row = 1; row < batch.size(); row++) {
        marks.appendLong(mark(keys, row - 1, keys, row));
      }
      lastKeys = keys;
      rows.add(batch.with(batch.width(), marks.build()));
    }

    private int mark(Batch earlier, int earlierRow, Batch keys, int row) {
      for (int i = 0; i < keys.width(); i++) {
        if (!keys.column(i).same(row, earlier.column(i), earlierRow)) {
          return i < partition.length ? NEW_PARTITION : NEW_PEERS;
        }
      }
      return 0;
    }
  }

  /** Finds the rows between two marks, looking ahead as far as that takes. */
  private static final class SpanFinder {
    private final PagedRows rows;
    private final Cursor marks;
    private final int leastMark;
    private long start;
    private long end;

    SpanFinder(PagedRows rows, int markColumn, int leastMark) {
      this.rows = rows;
      this.leastMark = leastMark;
      marks = new Cursor(rows, markColumn);
    }

    Spans onPage(int page) {
      long first = rows.start(page);
      long total = rows.rows();
      long[] starts = new long[(int) (rows.start(page + 1) - first)];
      long[] ends = new long[starts.length];
      for (int row = 0; row < starts.length; row++) {
        if (first + row == end) {
          start = end++;
          while (end < total && marks.getLong(end) < leastMark) {
            end++;
          }
        }
        starts[row] = start;
        ends[row] = end;
      }
      return new Spans(starts, ends);
    }
  }
}
