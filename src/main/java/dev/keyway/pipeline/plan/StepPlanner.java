package dev.keyway.pipeline.plan;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Graph;
import dev.keyway.engine.SinkStage;
import dev.keyway.engine.Step;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Sink;
import dev.keyway.io.Source;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.step.Counters;
import dev.keyway.step.GroupSteps;
import dev.keyway.step.RowLimit;
import dev.keyway.step.RowSteps;
import dev.keyway.step.Show;
import dev.keyway.step.Union;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds a file's steps to its plan, each after those that it reads. */
final class StepPlanner {
  private static final int ROWS_SHOWN = 10;

  private final Planning planning;
  private final Plan plan;
  private final Variables variables;
  private final Scope scope;
  private final LookupPlanner lookups;
  private final LockConflictCheck contention;
  private final Map<Link, Flow> flows = new HashMap<>();

  StepPlanner(Planning planning, LockConflictCheck contention) {
    this.planning = planning;
    this.contention = contention;
    plan = planning.plan();
    variables = planning.variables();
    scope = planning.binding().scope(variables);
    lookups = new LookupPlanner(planning, scope, this::flow);
  }

  /** An output of a step that has been added. */
  Flow flow(Link link) {
    Flow flow = flows.get(link);
    if (flow == null) {
      throw KeywayException.invalid("there is no output " + link + " with these parameters");
    }
    return flow;
  }

  /** Plans one step, and returns its outputs by name. */
  Map<String, Flow> add(StepSetting written) {
    Step step = written.step();
    Added added =
        written
            .body()
            .locate(
                written.subject(),
                () ->
                    build(
                        written,
                        step,
                        written.inputs().stream()
                            .map(link -> flow(link).count(step, Counters.ROWS_IN))
                            .toList()));
    Map<String, Schema> schemas = new LinkedHashMap<>();
    added
        .outputs()
        .forEach(
            (output, flow) -> {
              flows.put(new Link(step.name(), output), flow.count(step, Counters.ofOutput(output)));
              schemas.put(output, flow.schema());
            });
    RowLimit maxErrors =
        written
            .whole()
            .find("max_errors")
            .map(limit -> limit.locate("max_errors", () -> RowLimit.parse(scope.text(limit))))
            .orElse(null);
    PlannedStep planned =
        new PlannedStep(
            step,
            written.kind(),
            added.detail(),
            written.links(),
            schemas,
            added.lookup(),
            maxErrors);
    plan.steps().add(planned);
    if (maxErrors != null) {
      plan.checks().add(new Plan.Check(step.name(), planned::checkErrors));
    }
    return added.outputs();
  }

  private record Added(
      Map<String, Flow> outputs, String detail, LookupBuilder.@Nullable Planned lookup) {
    Added(Map<String, Flow> outputs) {
      this(outputs, "", null);
    }

    Added(Flow main, String detail) {
      this(Map.of(Flow.MAIN, main), detail, null);
    }
  }

  private Added build(StepSetting written, Step step, List<Flow> inputs) {
    ConfigNode body = written.body();
    if (written.kind().equals("read")) {
      return read(step, body);
    }
    if (written.kind().equals("unsupported")) {
      throw PipelineFile.unconverted(body);
    }
    Flow input = inputs.get(0);
    if (body.isNull() && !Set.of("distinct", "show").contains(written.kind())) {
      throw body.invalid(written.kind() + " needs its settings, indented beneath it");
    }
    return switch (written.kind()) {
      case "lookup" -> {
        LookupBuilder.Planned lookup = lookups.add(written, input);
        yield new Added(lookup.outputs(), "", lookup);
      }
      case "derive" ->
          new Added(RowSteps.derive(step, input, Scope.sqlByName(body.map()), variables));
      case "convert" -> new Added(RowSteps.convert(step, input, scope.types(body)));
      case "filter" -> new Added(RowSteps.filter(step, input, body.text(), variables));
      case "split" ->
          new Added(RowSteps.split(step, input, Scope.sqlByName(body.map()), variables));
      case "select" -> new Added(RowSteps.select(step, input, scope.renames(body)), "");
      case "union" -> new Added(Union.of(step, inputs), "");
      case "distinct" ->
          new Added(
              GroupSteps.distinct(step, input, body.list().stream().map(scope::text).toList()), "");
      case "aggregate" ->
          new Added(
              GroupSteps.aggregate(
                  step,
                  input,
                  scope.texts(body, "by"),
                  Scope.sqlByName(body.map("compute")),
                  variables));
      case "count" -> count(step, input, scope.text(body));
      case "show" -> show(step, input, body.isNull() ? ROWS_SHOWN : scope.number(body));
      case "write" -> write(written, input);
      default -> throw new IllegalArgumentException("no such kind of step: " + written.kind());
    };
  }

  private Added count(Step step, Flow input, String variable) {
    if (plan.counts().values().stream().anyMatch(variable::equalsIgnoreCase)) {
      throw KeywayException.invalid(
          "another count sets " + variable + " too, and one would replace the other; rename one");
    }
    plan.counts().put(step.name(), variable);
    return new Added(input, variable);
  }

  private Added show(Step step, Flow input, int rows) {
    plan.shows().put(step.name(), rows);
    return new Added(input.apply(step, new Show(input.schema(), rows, false), input.schema()), "");
  }

  private Added read(Step step, ConfigNode body) {
    Source opened = planning.open(body);
    Source source =
        lookups.ranksRowsOf(step.name()) && opened instanceof DatabaseSource database
            ? database.unpartitioned()
            : opened;
    plan.sources().add(source);
    planning.staleness().source(step.name(), source);
    Flow rows = plan.graph().read(step, source);
    Map<String, Flow> outputs = new LinkedHashMap<>(Map.of(Flow.MAIN, rows));
    if (step.redirectsErrors()) {
      outputs.put(Flow.ERRORS, rows.sibling(Flow.ERRORS, Graph.READ_ERRORS));
    }
    return new Added(outputs, source.name(), null);
  }

  private Added write(StepSetting written, Flow input) {
    Step step = written.step();
    ConfigNode body = written.body();
    if (planning.isPreview() && !step.redirectsErrors()) {
      return new Added(input, "");
    }
    Targets targets = new Targets(planning.binding(), variables);
    Sink sink;
    String detail;
    if (body.has("file")) {
      FileWrite file = targets.file(body, input.schema());
      plan.files().put(step.name(), file);
      planning.staleness().write(written, file);
      sink = file.sink();
      detail = file.path();
    } else {
      DatabaseWrite table = planning.askDatabase(targets.database(body, input.schema()));
      plan.tables().put(step.name(), table);
      planning.staleness().write(written, table);
      contention.write(body, table);
      sink = table.sink();
      detail = Objects.requireNonNullElse(scope.text(body, "table"), "a statement");
    }
    return new Added(
        RowSteps.outputs(
            step, input.schema(), input.apply(step, new SinkStage(sink), input.schema())),
        detail,
        null);
  }
}
