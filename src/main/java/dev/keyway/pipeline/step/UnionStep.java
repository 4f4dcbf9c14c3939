package dev.keyway.pipeline.step;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Origins;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.Step;
import dev.keyway.match.CommonType;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import dev.keyway.step.RowSteps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * {@code union}: all rows of several inputs, aligned by column name. A column that one lacks is
 * NULL there.
 */
public final class UnionStep implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key(
        "union",
        new Shape.ListOf(Shape.TEXT),
        "Inputs to join end to end, aligned by column name.");
  }

  @Override
  public boolean hasErrors() {
    return false;
  }

  @Override
  public Optional<List<ConfigNode>> ownInputs(ConfigNode settings) {
    if (settings.list().isEmpty()) {
      throw settings.invalid("union needs a list of inputs");
    }
    return Optional.of(settings.list());
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    Step step = context.step();
    List<Flow> inputs = context.inputs();
    Schema output = inputs.get(0).schema();
    for (Flow input : inputs) {
      for (Field field : input.schema().fields()) {
        int known = output.indexOf(field.name());
        output =
            output.with(
                known < 0
                    ? field
                    : new Field(field.name(), commonType(output.field(known), field.type())));
      }
    }
    List<Flow> aligned = new ArrayList<>();
    for (Flow input : inputs) {
      int[] positions = output.names().stream().mapToInt(input.schema()::indexOf).toArray();
      Flow converted =
          requireNonNull(
              RowSteps.convert(step, RowSteps.project(step, input, positions, output), output)
                  .get(Flow.MAIN));
      aligned.add(converted.apply(step, new Branch(aligned.size(), inputs.size()), output));
    }
    return new StepOutputs(Flow.flatten(aligned));
  }

  /** Orders the copies of a row that reach a union by several of its inputs. */
  private record Branch(int number, int branches) implements Stage {
    @Override
    public Operator open(Context context) {
      return batch ->
          context
              .output(Flow.MAIN)
              .accept(
                  batch.withOrigins(row -> Origins.ofBranch(batch.origin(row), number, branches)));
    }
  }

  private static Type commonType(Field field, Type other) {
    Type common = CommonType.of(field.type(), other);
    if (common == null) {
      throw KeywayException.invalid(
          other.isUndeclared()
              ? "\"%s\" comes from files that spell numbers or dates differently; declare it under their types"
                  .formatted(field.name())
              : "\"%s\" is %s in one input and %s in another; convert or rename one of them"
                  .formatted(field.name(), field.type(), other));
    }
    return common;
  }
}
