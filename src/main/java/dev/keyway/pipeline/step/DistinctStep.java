package dev.keyway.pipeline.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.io.Size;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.FirstRows;
import dev.keyway.match.hash.KeptRows;
import dev.keyway.match.sort.LeadingRows;
import dev.keyway.match.sort.RowOrder;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.Reduction;
import dev.keyway.step.RowSteps;
import java.util.List;
import java.util.function.Supplier;

/** {@code distinct}: keeps the first row of each combination of some columns, or of all. */
public final class DistinctStep implements StepKind {
  @Override
  public Shape.Key key() {
    Shape columns = new Shape.ListOf(Shape.TEXT);
    Shape ordered =
        new Shape.Keys(
            new Shape.Key("by", columns, "The columns whose combinations count."),
            new Shape.Key("order_by", Ordering.SHAPE, "What first means, such as seq desc."));
    return new Shape.Key(
        "distinct",
        new Shape.Either(ordered, columns),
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
    boolean isList = settings.map().isEmpty();
    List<String> columns = context.scope().texts(isList ? settings : settings.get("by"));
    RowOrder order =
        settings.find("order_by").map(by -> Ordering.read(by, context)).orElse(RowOrder.BY_ORIGIN);
    Keys keys =
        Keys.grouping(
            schema, columns.isEmpty() ? schema.all() : RowSteps.positions(schema, columns));
    Flow reduced =
        Ordering.guarded(input, order.columns(), context)
            .apply(
                step, task -> new Deduplication(task, keys, () -> keeper(schema, order)), schema);
    BucketStage merge =
        (rows, unused, task) -> {
          KeptRows first = keeper(schema, order);
          rows.forEach(batch -> first.add(batch, keys.encode(batch, Rejects.FAIL)));
          first.build().forEachSlice(task.output(Flow.MAIN));
        };
    return new StepOutputs(
        reduced.group(step, reduced.exchange(step, keys, input.buckets()), merge, schema));
  }

  private static KeptRows keeper(Schema schema, RowOrder order) {
    return order.columns().isEmpty() ? new FirstRows(schema) : new LeadingRows(schema, order);
  }

  /** Drops a task's own duplicates before the shuffle. */
  private static final class Deduplication extends Reduction {
    private final Keys keys;
    private final Supplier<KeptRows> keepers;
    private KeptRows first;

    Deduplication(Context context, Keys keys, Supplier<KeptRows> keepers) {
      super(context);
      this.keys = keys;
      this.keepers = keepers;
      first = keepers.get();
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
      first = keepers.get();
      return rows;
    }
  }
}
