package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Value;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.expression.aggregate.Aggregation;
import dev.keyway.expression.aggregate.Merger;
import dev.keyway.match.Comparison;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.FirstRows;
import dev.keyway.match.hash.Grouping;
import dev.keyway.match.hash.KeyTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lays the groups of an aggregation side by side. Those are by some keys and then the pivot column;
 * the result has a row for each combination of the keys, and columns for each listed value.
 *
 * @param aggregation gives the keys, the pivot column, and then the results
 * @param values what the pivot column may hold
 * @param blanks what each result is for a value that no row has
 */
public record Pivot(Aggregation aggregation, List<Value> values, List<Value> blanks)
    implements BucketStage {
  /** Wide rows go on in smaller batches. */
  private static final int CELLS_A_BATCH = 1 << 18;

  /** Numbers the listed values, as {@link #encode} gives them. */
  public KeyTable index() {
    Column listed = Column.of(values.get(0).type(), values.stream().map(Value::object).toArray());
    KeyTable table = new KeyTable(values.size());
    table.add(encode(listed));
    return table;
  }

  /** The keys of a pivot column's values, by the rule of comparison. */
  public static Column encode(Column values) {
    Keys keys =
        new Keys(
            List.of(new Field("", values.type())),
            new int[] {0},
            List.of(Comparison.of(values.type())),
            false);
    return keys.encode(new Batch(new Column[] {values}, new long[0], values.size()), Rejects.FAIL);
  }

  private int keyCount() {
    return aggregation.output().size() - blanks.size() - 1;
  }

  @Override
  public void process(ExchangeSource states, ExchangeSource unused, Context context) {
    Merger merger = aggregation.merger();
    states.forEach(merger::add);
    Batch groups = merger.finish();
    int[] keys = IntStream.range(0, keyCount()).toArray();
    FirstRows firsts = new FirstRows(aggregation.output().select(keys));
    int[] rowOfGroup =
        firsts.add(
            groups.select(keys),
            Keys.grouping(aggregation.output(), keys).encode(groups, Rejects.FAIL));
    Batch rows =
        keys.length == 0 && groups.size() == 0
            ? new Batch(new Column[0], new long[] {1}, 1)
            : firsts.buildByNumber();
    int[] valueOfGroup = index().find(encode(groups.column(keys.length)));
    int[] starts = new int[rows.size() + 1];
    int[] byRow = Grouping.sort(rowOfGroup, starts);
    List<Column> results = resultsAndBlanks(groups);

    int sliceRows =
        Math.max(1, Math.min(Batch.ROWS, CELLS_A_BATCH / (values.size() * blanks.size())));
    for (int from = 0; from < rows.size(); from += sliceRows) {
      Batch slice = rows.slice(from, Math.min(rows.size(), from + sliceRows));
      int[][] cells = new int[values.size()][slice.size()];
      Arrays.stream(cells).forEach(column -> Arrays.fill(column, groups.size()));
      for (int i = starts[from]; i < starts[from + slice.size()]; i++) {
        cells[valueOfGroup[byRow[i]]][rowOfGroup[byRow[i]] - from] = byRow[i];
      }
      Stream<Column> spread =
          Arrays.stream(cells)
              .flatMap(
                  column -> results.stream().map(result -> result.gather(column, column.length)));
      context
          .output(Flow.MAIN)
          .accept(
              slice.withColumns(
                  Stream.concat(Arrays.stream(slice.columns()), spread).toArray(Column[]::new)));
    }
  }

  /** Each result of every group, followed by its blank. */
  private List<Column> resultsAndBlanks(Batch groups) {
    List<Column> results = new ArrayList<>();
    for (Value blank : blanks) {
      ColumnBuilder result = new ColumnBuilder(blank.type(), groups.size() + 1);
      result.appendAll(groups.column(keyCount() + 1 + results.size()));
      result.append(blank.object());
      results.add(result.build());
    }
    return results;
  }
}
