package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.pipeline.step.AggregateStep;
import dev.keyway.pipeline.step.AssertStep;
import dev.keyway.pipeline.step.ConvertStep;
import dev.keyway.pipeline.step.CountStep;
import dev.keyway.pipeline.step.DeriveStep;
import dev.keyway.pipeline.step.DistinctStep;
import dev.keyway.pipeline.step.FilterStep;
import dev.keyway.pipeline.step.GroupStep;
import dev.keyway.pipeline.step.LookupStep;
import dev.keyway.pipeline.step.PivotStep;
import dev.keyway.pipeline.step.ReadStep;
import dev.keyway.pipeline.step.ScriptStep;
import dev.keyway.pipeline.step.SelectStep;
import dev.keyway.pipeline.step.SetStep;
import dev.keyway.pipeline.step.ShowStep;
import dev.keyway.pipeline.step.SortStep;
import dev.keyway.pipeline.step.SplitStep;
import dev.keyway.pipeline.step.UnionStep;
import dev.keyway.pipeline.step.UnpivotStep;
import dev.keyway.pipeline.step.UnsupportedStep;
import dev.keyway.pipeline.step.WriteStep;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.yaml.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The registry of the kinds of step, in the order in which messages and editors list them. */
final class StepKinds {
  private final Map<String, StepKind> byName = new LinkedHashMap<>();

  /** Takes the settings that {@link PipelineSchema} has for sources, lookups and destinations. */
  StepKinds(Shape source, Shape lookup, Shape target) {
    add(new ReadStep(source));
    add(new LookupStep(lookup));
    add(new DeriveStep());
    add(new ConvertStep());
    add(new FilterStep());
    add(new SplitStep());
    add(new SelectStep());
    add(new UnionStep());
    add(new SortStep());
    add(new DistinctStep());
    add(new GroupStep());
    add(new AggregateStep());
    add(new UnpivotStep());
    add(new PivotStep());
    add(new ScriptStep());
    add(new AssertStep());
    add(new CountStep());
    add(new SetStep());
    add(new ShowStep());
    add(new WriteStep(target));
    add(new UnsupportedStep());
  }

  private void add(StepKind kind) {
    byName.put(kind.name(), kind);
  }

  List<String> names() {
    return List.copyOf(byName.keySet());
  }

  /** The kind with one of the {@link #names}. */
  StepKind named(String name) {
    return requireNonNull(byName.get(name));
  }

  /** The settings of them all, each under its name. */
  Shape.Keys keys() {
    return new Shape.Keys(byName.values().stream().map(StepKind::key).toList());
  }
}
