package dev.keyway.pipeline.step;

import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.ArrayList;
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
    List<SideOutput> outputs = new ArrayList<>();
    if (redirects || missing.contains("${")) {
      outputs.add(new SideOutput("missing", redirects));
    }
    if (settings.has("from")) {
      outputs.add(new SideOutput(LookupBuilder.UNUSED, false));
    }
    return outputs;
  }

  @Override
  public StepOutputs plan(ConfigNode settings, StepContext context) {
    return context.lookUp();
  }
}
