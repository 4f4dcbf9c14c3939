package dev.keyway.pipeline.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.engine.BucketStage;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.match.Keys;
import dev.keyway.match.SimilarText;
import dev.keyway.match.fuzzy.Minimums;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.spill.HeapBudget;
import dev.keyway.step.RowSteps;

/** {@code group}: finds the rows that are spelt alike, and gives each the key of the first. */
public final class GroupStep implements StepKind {
  /** A fuzzy lookup has these too. */
  public static final Shape.Keys MINIMUMS =
      new Shape.Keys(
          new Shape.Key(
              "min_similarity", Shape.TEXT, "The least similarity of a match, from 0 to 1."),
          new Shape.Key(
              "min_confidence",
              Shape.TEXT,
              "The least confidence of a match. The default is 0.55, unless min_similarity is given."));

  @Override
  public Shape.Key key() {
    Shape names = new Shape.ListOf(Shape.TEXT);
    return new Shape.Key(
        "group",
        new Shape.Keys(
                new Shape.Key("similar", names, "The columns in which duplicates are alike."),
                new Shape.Key("by", names, "The columns in which duplicates are equal."),
                new Shape.Key("key", Shape.TEXT, "The column that identifies a row."),
                new Shape.Key(
                    "into", Shape.TEXT, "A column for the key of the first row of each group."))
            .and(MINIMUMS),
        "Finds the duplicates among the rows, however they are spelt.");
  }

  @Override
  public boolean hasErrors() {
    return false;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    SettingReader scope = context.scope();
    Step step = context.step();
    Flow input = context.input();
    Schema schema = input.schema();
    int[] similar = RowSteps.positions(schema, scope.texts(settings.get("similar")));
    if (similar.length == 0) {
      throw KeywayException.invalid("similar needs at least one column");
    }
    SimilarText.check(schema.select(similar));
    Keys by = Keys.grouping(schema, RowSteps.positions(schema, scope.texts(settings, "by")));
    int key = schema.require(scope.text(settings.get("key")), "the input");
    String into = scope.text(settings.get("into"));
    Schema output = schema.with(new Field(into, schema.type(key)));
    Minimums minimums =
        Minimums.of(
            scope.fraction(settings, "min_similarity"),
            scope.fraction(settings, "min_confidence"),
            Minimums.DEFAULT);
    return new StepOutputs(
        input.group(
            step,
            input.exchange(step, by, input.buckets()),
            new GroupRows(by, similar, minimums, key, output.indexOf(into)),
            output));
  }

  private record GroupRows(Keys by, int[] similar, Minimums minimums, int key, int into)
      implements BucketStage {
    @Override
    public void process(ExchangeSource bucket, ExchangeSource unused, Context context) {
      long heap = HeapBudget.WHOLE.bytes();
      Batch rows = bucket.load(heap).sortByOrigin();
      SimilarText.requireRoom(rows, similar, heap, "a column to by");
      int[] firsts = SimilarText.firstOfGroups(rows, by, similar, minimums);
      for (int row = 0; row < firsts.length; row++) {
        firsts[row] = firsts[row] == SimilarText.NO_GROUP ? row : firsts[row];
      }
      rows.with(into, rows.column(key).gather(firsts, firsts.length))
          .forEachSlice(context.output(Flow.MAIN));
    }
  }
}
