package dev.keyway.pipeline.step;

import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.List;

/** {@code lookup}: matches rows against a reference, which is planned once for all its lookups. */
public record LookupStep(Shape shape) implements StepKind {
  @Override
  public Shape.Key key() {
    return new Shape.Key("lookup", shape, "Matches each row against a reference.");
  }

  @Override
  public List<SideOutput> sideOutputs(ConfigNode settings) {
    String missing = settings.find("missing").map(ConfigNode::text).orElse("");
    boolean redirects = missing.equalsIgnoreCase("redirect");
    return redirects || missing.contains("${")
        ? List.of(new SideOutput("missing", redirects))
        : List.of();
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    return context.lookUp();
  }
}
