package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A step as it was written, with its name and its inputs resolved.
 *
 * @param body the settings under its kind
 * @param from the reference or the step that a lookup reads, or null
 */
public record StepSetting(
    ConfigNode whole,
    String name,
    String kind,
    ConfigNode body,
    List<Link> inputs,
    @Nullable Link from,
    boolean redirectsErrors) {
  private static final int MOST_STEPS = 500;

  static List<StepSetting> of(ConfigNode root, Set<String> references) {
    List<StepSetting> steps = new ArrayList<>();
    for (ConfigNode step : root.list("steps")) {
      if (steps.size() == MOST_STEPS) {
        throw step.invalid(
            "there are more than the limit of "
                + MOST_STEPS
                + " steps; split the file, and join the parts with run");
      }
      steps.add(of(step, steps, references));
    }
    return steps;
  }

  private static StepSetting of(
      ConfigNode step, List<StepSetting> earlier, Set<String> references) {
    List<String> kinds =
        step.map().keySet().stream().filter(PipelineSchema.STEP_KINDS.names()::contains).toList();
    if (kinds.size() != 1) {
      throw step.invalid(
          kinds.isEmpty()
              ? "a step needs one of " + String.join(", ", PipelineSchema.STEP_KINDS.names())
              : "a step cannot both "
                  + kinds.get(0)
                  + " and "
                  + kinds.get(1)
                  + "; start the second with -");
    }
    String kind = kinds.get(0);
    StepKind definition = PipelineSchema.STEP_KINDS.named(kind);
    ConfigNode body = requireNonNull(step.map().get(kind));
    String name = step.find("name").map(ConfigNode::text).orElse(kind + "_" + (earlier.size() + 1));
    if (earlier.stream().anyMatch(other -> other.name.equalsIgnoreCase(name))) {
      throw step.invalid("two steps are called \"" + name + "\"; rename one");
    }
    for (ConfigNode wiring :
        Stream.of(
                step.find("input"),
                step.find("errors"),
                body.find("from").filter(from -> kind.equals("lookup")))
            .flatMap(Optional::stream)
            .toList()) {
      if (wiring.text().contains("${")) {
        throw wiring.invalid(
            wiring.key() + " joins the steps together, so it cannot use ${...}; write it out");
      }
    }
    boolean redirects =
        step.find("errors").map(errors -> errors.text().equalsIgnoreCase("redirect")).orElse(false);
    if (redirects && !definition.hasErrors()) {
      throw step.get("errors").invalid(kind + " has no errors to redirect; remove errors");
    }
    if (!redirects && step.has("max_errors")) {
      throw step.get("max_errors")
          .invalid(
              "max_errors needs errors: redirect; without that, the first bad row fails the run");
    }
    Link from =
        kind.equals("lookup") && body.has("from")
            ? from(body.get("from"), earlier, references)
            : null;
    return new StepSetting(
        step, name, kind, body, inputs(step, definition, body, earlier), from, redirects);
  }

  private static List<Link> inputs(
      ConfigNode step, StepKind definition, ConfigNode body, List<StepSetting> earlier) {
    String kind = definition.name();
    Optional<List<ConfigNode>> own = definition.ownInputs(body);
    if (own.isPresent()) {
      if (step.has("input")) {
        throw step.get("input").invalid(kind + " takes no input setting; remove it");
      }
      return own.get().stream().map(input -> link(input, earlier, List.of())).toList();
    }
    if (step.has("input")) {
      return List.of(link(step.get("input"), earlier, List.of()));
    }
    if (earlier.isEmpty() && !kind.equals("unsupported")) {
      throw step.invalid(kind + " has no rows to work on; start with a read step");
    }
    return earlier.isEmpty()
        ? List.of()
        : List.of(new Link(earlier.get(earlier.size() - 1).name, Flow.MAIN));
  }

  /** A reference wins over a step of the same name. */
  private static Link from(ConfigNode from, List<StepSetting> earlier, Set<String> references) {
    List<String> names = List.copyOf(references);
    int reference = Names.indexOf(from.text(), names);
    return reference >= 0
        ? new Link(referenceStep(names.get(reference)), Flow.MAIN)
        : link(from, earlier, names);
  }

  /** The name under which a reference is counted and reported. */
  public static String referenceStep(String reference) {
    return "reference " + reference;
  }

  /** The step or the output with this name. */
  public static Optional<Link> find(String name, List<StepSetting> steps) {
    return steps.stream()
        .flatMap(step -> step.outputs().stream())
        .filter(output -> output.toString().equalsIgnoreCase(name))
        .findFirst();
  }

  private static Link link(ConfigNode setting, List<StepSetting> earlier, List<String> alsoKnown) {
    String text = setting.text();
    Optional<Link> found = find(text, earlier);
    if (found.isPresent()) {
      return found.get();
    }
    List<String> known = new ArrayList<>(alsoKnown);
    for (StepSetting step : earlier) {
      step.outputs().forEach(output -> known.add(output.toString()));
      if (step.kind.equals("unsupported") && text.startsWith(step.name + ".")) {
        return new Link(step.name, text.substring(step.name.length() + 1));
      }
    }
    String mend =
        text.endsWith(".missing")
            ? " That output needs missing: redirect."
            : text.endsWith(".errors") ? " That output needs errors: redirect." : "";
    throw setting.invalid(
        "no "
            + (alsoKnown.isEmpty() ? "" : "reference, ")
            + "earlier step or output is called "
            + KeywayException.quote(text)
            + ". "
            + Names.suggest(text, known)
            + mend);
  }

  /** What its kind is and does. */
  public StepKind definition() {
    return PipelineSchema.STEP_KINDS.named(kind);
  }

  /** The outputs that it may have. */
  private List<Link> outputs() {
    return outputs(side -> true).stream().map(output -> new Link(name, output)).toList();
  }

  private List<String> outputs(Predicate<StepKind.SideOutput> isWanted) {
    List<String> outputs = new ArrayList<>(List.of(Flow.MAIN));
    definition().sideOutputs(body).stream()
        .filter(isWanted)
        .forEach(side -> outputs.add(side.name()));
    if (redirectsErrors) {
      outputs.add(Flow.ERRORS);
    }
    return outputs;
  }

  /** All that it reads. */
  public List<Link> links() {
    return Stream.concat(inputs.stream(), Stream.ofNullable(from)).toList();
  }

  /** Refuses an unread output, among those that it has whatever the parameters. */
  void checkRead(List<StepSetting> steps) {
    checkRead(outputs(StepKind.SideOutput::isCertain), steps);
  }

  /** Refuses an output of this step that none of the steps reads. */
  public void checkRead(Collection<String> outputs, List<StepSetting> steps) {
    for (String output : outputs) {
      Link link = new Link(name, output);
      boolean endsFlow = output.equals(Flow.MAIN) && definition().mayEndFlow();
      if (!endsFlow && steps.stream().noneMatch(step -> step.links().contains(link))) {
        throw whole.invalid(
            "nobody reads the rows of "
                + link
                + ", so they would be lost; give them to a write, count or show step with input: "
                + link);
      }
    }
  }

  public String subject() {
    return "step \"" + name + "\"";
  }

  public Step step() {
    return new Step(name, whole.place() + ", " + subject(), redirectsErrors);
  }
}
