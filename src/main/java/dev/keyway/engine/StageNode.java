package dev.keyway.engine;

import dev.keyway.engine.exchange.Exchange;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A place in the graph. Ids rise from upstream to downstream.
 *
 * @param stage null for a root, where a task's rows enter
 * @param inputs the outputs that feed it within a DoFn
 * @param broadcasts the exchanges that it reads as side inputs
 */
public record StageNode(
    int id, Step step, @Nullable Stage stage, List<Port> inputs, List<Exchange> broadcasts)
    implements Serializable {
  /** One output of a node. */
  record Port(int node, String name) implements Serializable {
    // A record's own equals and hashCode are linked at their first call, which every run would wait
    // for.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Port port && node == port.node && name.equals(port.name);
    }

    @Override
    public int hashCode() {
      return Objects.hash(node, name);
    }
  }
}
