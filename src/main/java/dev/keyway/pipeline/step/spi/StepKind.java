package dev.keyway.pipeline.step.spi;

import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A kind of step: its settings, how it is joined to other steps, and what it does to rows. To add
 * one, implement this and list it in {@code StepKinds}.
 */
public interface StepKind {
  /** Its name in a file, the shape of its settings, and what an editor says about it. */
  Shape.Key key();

  /** Checks the settings against the input, and adds the stages. Throws {@code invalid}. */
  StepOutputs plan(ConfigNode settings, StepContext context);

  default String name() {
    return key().name();
  }

  /** Whether a row can be bad, so that {@code errors: redirect} means something. */
  default boolean hasErrors() {
    return true;
  }

  /** Whether its main output may go unread. */
  default boolean mayEndFlow() {
    return false;
  }

  /** Whether its name alone is not enough. */
  default boolean needsSettings() {
    return true;
  }

  /**
   * The inputs that its own settings name. Absent if it reads the step above, or that of {@code
   * input}.
   */
  default Optional<List<ConfigNode>> ownInputs(ConfigNode settings) {
    return Optional.empty();
  }

  /** The outputs that it may have beside the main one and its errors, whatever the parameters. */
  default List<SideOutput> sideOutputs(ConfigNode settings) {
    return List.of();
  }

  /**
   * The variables that it sets once all its rows have passed.
   *
   * @param text fills in a setting's parameters
   */
  default List<String> variables(ConfigNode settings, Function<ConfigNode, String> text) {
    return List.of();
  }

  /**
   * An output that later steps may name.
   *
   * @param isCertain false if only planning can tell whether it exists, and so must be read
   */
  record SideOutput(String name, boolean isCertain) {}
}
