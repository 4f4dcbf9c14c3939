package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.expression.aggregate.Aggregation;
import dev.keyway.expression.aggregate.Merger;
import dev.keyway.expression.aggregate.Partial;
import dev.keyway.io.Size;
import dev.keyway.match.FirstRows;
import dev.keyway.match.Keys;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The steps that bring rows with one key together. Each task reduces its rows before the shuffle.
 */
public final class GroupSteps {
  private GroupSteps() {}

  private static int[] positions(Flow input, List<String> columns) {
    return columns.stream()
        .mapToInt(name -> input.schema().require(name, "the input"))
        .distinct()
        .toArray();
  }

  /** The first row of each combination of some columns; of all, if none is named. */
  public static Flow distinct(Step step, Flow input, List<String> columns) {
    Schema schema = input.schema();
    Keys keys = Keys.grouping(schema, columns.isEmpty() ? schema.all() : positions(input, columns));
    Flow reduced = input.apply(step, new Deduplicate(schema, keys), schema);
    BucketStage merge =
        (rows, unused, context) -> {
          FirstRows first = new FirstRows(schema);
          rows.forEach(batch -> first.add(batch, keys.encode(batch, Rejects.FAIL)));
          first.build().forEachSlice(context.output(Flow.MAIN));
        };
    return reduced.group(step, reduced.exchange(step, keys, input.buckets()), merge, schema);
  }

  private record Deduplicate(Schema schema, Keys keys) implements Stage {
    @Override
    public Operator open(Context context) {
      return new Reduction(context) {
        private FirstRows first = new FirstRows(schema);

        @Override
        void hold(Batch batch) {
          first.add(batch, keys.encode(batch, Rejects.FAIL));
        }

        @Override
        Batch pass(Batch batch) {
          return batch;
        }

        @Override
        Size held() {
          return new Size(first.size(), first.byteSize());
        }

        @Override
        Batch drain() {
          Batch rows = first.build();
          first = new FirstRows(schema);
          return rows;
        }
      };
    }
  }

  /**
   * One row for each combination of some columns, or one for all rows. Returns the outputs by name.
   */
  public static Map<String, Flow> aggregate(
      Step step, Flow input, List<String> by, Map<String, String> compute, Variables variables) {
    if (by.isEmpty() && compute.isEmpty()) {
      throw KeywayException.invalid("aggregate needs by, compute or both");
    }
    int[] groups = positions(input, by);
    Aggregation aggregation = Aggregation.parse(input.schema(), groups, compute, variables);
    Flow states = input.apply(step, new Reduce(aggregation), aggregation.partialSchema());
    Keys keys = Keys.grouping(states.schema(), IntStream.range(0, groups.length).toArray());
    BucketStage merge =
        (rows, unused, context) -> {
          Merger merger = aggregation.merger();
          rows.forEach(merger::add);
          merger.finish().forEachSlice(context.output(Flow.MAIN));
        };
    Map<String, Flow> outputs = RowSteps.outputs(step, input.schema(), states);
    Exchange exchange = states.exchange(step, keys, input.buckets());
    outputs.put(Flow.MAIN, states.group(step, exchange, merge, aggregation.output()));
    return outputs;
  }

  private record Reduce(Aggregation aggregation) implements Stage {
    @Override
    public Operator open(Context context) {
      Partial partial = aggregation.partial();
      return new Reduction(context) {
        @Override
        void hold(Batch batch) {
          RowErrors errors = context.errors(batch);
          partial.add(batch, errors);
          errors.redirect();
        }

        @Override
        Batch pass(Batch batch) {
          RowErrors errors = context.errors(batch);
          Batch states = partial.statesOfEach(batch, errors);
          errors.redirect();
          return states;
        }

        @Override
        Size held() {
          return new Size(partial.groups(), partial.byteSize());
        }

        @Override
        Batch drain() {
          return partial.drain();
        }
      };
    }
  }
}
