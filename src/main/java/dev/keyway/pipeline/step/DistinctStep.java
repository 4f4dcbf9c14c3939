package dev.keyway.pipeline.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.io.Size;
import dev.keyway.match.FirstRows;
import dev.keyway.match.Keys;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Reduction;
import dev.keyway.step.RowSteps;
import java.util.List;

/** {@code distinct}: keeps the first row of each combination of some columns, or of all. */
public final class DistinctStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "distinct",
        new Shape.ListOf(Shape.TEXT),
        "Keeps the first row of each combination of these columns.");
  }

  @Override
  public boolean hasErrors() {
    return false;
  }

  @Override
  public boolean needsSettings() {
    return false;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Step step = context.step();
    Flow input = context.input();
    Schema schema = input.schema();
    List<String> columns = context.scope().texts(settings);
    Keys keys =
        Keys.grouping(
            schema, columns.isEmpty() ? schema.all() : RowSteps.positions(schema, columns));
    Flow reduced = input.apply(step, task -> new Deduplication(task, schema, keys), schema);
    BucketStage merge =
        (rows, unused, task) -> {
          FirstRows first = new FirstRows(schema);
          rows.forEach(batch -> first.add(batch, keys.encode(batch, Rejects.FAIL)));
          first.build().forEachSlice(task.output(Flow.MAIN));
        };
    return new StepOutputs(
        reduced.group(step, reduced.exchange(step, keys, input.buckets()), merge, schema));
  }

  /** Drops a task's own duplicates before the shuffle. */
  private static final class Deduplication extends Reduction {
    private final Schema schema;
    private final Keys keys;
    private FirstRows first;

    Deduplication(Context context, Schema schema, Keys keys) {
      super(context);
      this.schema = schema;
      this.keys = keys;
      first = new FirstRows(schema);
    }

    @Override
    protected void hold(Batch batch, Rejects rejects) {
      first.add(batch, keys.encode(batch, rejects));
    }

    @Override
    protected Batch pass(Batch batch, Rejects rejects) {
      return batch;
    }

    @Override
    protected Size held() {
      return new Size(first.size(), first.byteSize());
    }

    @Override
    protected Batch drain() {
      Batch rows = first.build();
      first = new FirstRows(schema);
      return rows;
    }
  }
}
