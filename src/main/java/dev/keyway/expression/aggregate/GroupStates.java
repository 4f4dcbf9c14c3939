package dev.keyway.expression.aggregate;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.expression.aggregate.AggregatePlan.Measure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The groups and measures of an aggregation so far: what its two stages have in common. */
final class GroupStates {
  private final List<Measure> measures;
  private final Schema partialSchema;
  private final int[] keyColumns;
  private final Groups groups;
  private final List<Accumulator> accumulators = new ArrayList<>();

  /** The values of each measure that keeps them, by its number. */
  private final Map<Integer, KeptValues> kept = new TreeMap<>();

  GroupStates(AggregatePlan plan) {
    measures = plan.measures();
    partialSchema = plan.partialSchema();
    keyColumns = plan.keys().all();
    groups = new Groups(plan.keys());
    for (Measure measure : measures) {
      if (measure.keepsValues()) {
        kept.put(accumulators.size(), new KeptValues(measure.stateType(), measure.isDistinct()));
      }
      accumulators.add(measure.start());
    }
  }

  /** Adds rows of the keys, and then a value for each measure. */
  void addValues(Batch rows) {
    add(rows, false);
  }

  /** Adds what {@link #states} gave. */
  void addStates(Batch rows) {
    add(rows, true);
  }

  private void add(Batch rows, boolean holdsStates) {
    int[] numbers = groups.add(rows.select(keyColumns));
    for (int i = 0; i < accumulators.size(); i++) {
      Column values = rows.column(keyColumns.length + i);
      KeptValues pairs = kept.get(i);
      Accumulator accumulator = accumulators.get(i);
      accumulator.reserve(groups.size());
      if (pairs != null) {
        pairs.add(rows.withColumns(toColumn(numbers), values));
      } else if (holdsStates) {
        accumulator.merge(numbers, values);
      } else {
        accumulator.add(numbers, values);
      }
    }
  }

  int size() {
    return groups.size();
  }

  long byteSize() {
    return groups.byteSize()
        + accumulators.stream().mapToLong(Accumulator::byteSize).sum()
        + kept.values().stream().mapToLong(KeptValues::byteSize).sum();
  }

  /**
   * A row of states for each group, and one more for each kept value, whose other states are NULL.
   * Ends the tally.
   */
  Batch states() {
    Batch keys = groups.build();
    Batch states = keys;
    for (int i = 0; i < accumulators.size(); i++) {
      Column column =
          kept.containsKey(i) ? nulls(i, keys.size()) : accumulators.get(i).states(keys.size());
      states = states.with(states.width(), column);
    }
    if (kept.isEmpty()) {
      return states;
    }
    BatchBuilder all = new BatchBuilder(partialSchema, states.size());
    all.appendAll(states);
    kept.forEach(
        (measure, values) -> {
          Batch pairs = values.build();
          Batch rows =
              pairs.withColumns(keys.gather(toNumbers(pairs.column(0)), pairs.size()).columns());
          for (int i = 0; i < measures.size(); i++) {
            rows = rows.with(rows.width(), i == measure ? pairs.column(1) : nulls(i, pairs.size()));
          }
          all.appendAll(rows);
        });
    return all.build();
  }

  /** The keys and the measures of each group; with no keys, of exactly one. Ends the tally. */
  Batch results() {
    Batch results = groups.build();
    if (keyColumns.length == 0 && results.size() == 0) {
      results = new Batch(new Column[0], new long[] {1}, 1);
    }
    for (int i = 0; i < accumulators.size(); i++) {
      Accumulator accumulator = accumulators.get(i);
      accumulator.reserve(results.size());
      KeptValues values = kept.get(i);
      if (values != null) {
        Batch pairs =
            accumulator instanceof StringAgg ? Groups.sort(values.build(), 1) : values.build();
        accumulator.add(toNumbers(pairs.column(0)), pairs.column(1));
      }
      results = results.with(results.width(), accumulator.results(results.size()));
    }
    return results;
  }

  private Column nulls(int measure, int size) {
    return Column.constant(measures.get(measure).stateType(), null, size);
  }

  private static Column toColumn(int[] numbers) {
    ColumnBuilder column = new ColumnBuilder(Type.INT, numbers.length);
    for (int number : numbers) {
      column.appendLong(number);
    }
    return column.build();
  }

  private static int[] toNumbers(Column column) {
    return IntStream.range(0, column.size()).map(row -> (int) column.getLong(row)).toArray();
  }
}
