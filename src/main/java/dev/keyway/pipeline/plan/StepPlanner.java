package dev.keyway.pipeline.plan;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Graph;
import dev.keyway.engine.SinkStage;
import dev.keyway.engine.Step;
import dev.keyway.engine.Workers;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.file.FileWrite;
import dev.keyway.io.Sink;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.FileShapes;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.TableTarget;
import dev.keyway.pipeline.step.spi.SettingReader;
import dev.keyway.pipeline.step.spi.StepContext;
import dev.keyway.pipeline.step.spi.StepKind;
import dev.keyway.pipeline.step.spi.StepOutputs;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.step.Counters;
import dev.keyway.step.RowLimit;
import dev.keyway.step.RowSteps;
import dev.keyway.step.Sort;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Adds a file's steps to its plan, each after those that it reads. */
final class StepPlanner {

  private static final long LEAST_STAGED_ROWS = 1_000_000;

  private final Planning planning;
  private final Plan plan;
  private final Variables variables;
  private final Scope scope;
  private final LookupPlanner lookups;
  private final LockConflictCheck contention;
  private final Map<Link, Flow> flows = new HashMap<>();

  /** The kind of the step that sets each variable. */
  private final Map<String, String> setters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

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
    StepOutputs added = written.body().locate(written.subject(), () -> build(written));
    Map<String, Schema> schemas = new LinkedHashMap<>();
    added
        .flows()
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
    DatabaseWrite table = plan.tables().get(step.name());
    PlannedStep planned =
        new PlannedStep(
            step,
            written.kind(),
            added.detail(),
            written.links(),
            schemas,
            added.lookup(),
            maxErrors,
            table == null ? List.of() : table.notes());
    plan.steps().add(planned);
    if (maxErrors != null) {
      plan.checks().add(new Plan.Check(step.name(), planned::checkErrors));
    }
    return added.flows();
  }

  private StepOutputs build(StepSetting written) {
    StepKind kind = written.definition();
    if (written.body().isNull() && kind.needsSettings()) {
      throw written.body().invalid(kind.name() + " needs its settings, indented beneath it");
    }
    return kind.plan(written.body(), new CurrentStep(written));
  }

  /** The plan as one step sees it. */
  private final class CurrentStep implements StepContext {
    private final StepSetting written;
    private final List<Flow> inputs;

    CurrentStep(StepSetting written) {
      this.written = written;
      inputs =
          written.inputs().stream()
              .map(
                  link ->
                      flow(link).shallow(written.step()).count(written.step(), Counters.ROWS_IN))
              .toList();
    }

    @Override
    public Step step() {
      return written.step();
    }

    @Override
    public List<Flow> inputs() {
      return inputs;
    }

    @Override
    public Variables variables() {
      return variables;
    }

    @Override
    public SettingReader scope() {
      return scope;
    }

    @Override
    public void countInto(String variable) {
      reserve(variable);
      plan.counts().put(written.name(), variable);
    }

    @Override
    public void assign(String variable, Function<StepCounts, Value> value) {
      reserve(variable);
      plan.assignments().add(new Plan.Assignment(written.name(), variable, value));
    }

    private void reserve(String variable) {
      String other = setters.put(variable, written.kind());
      if (other != null) {
        throw KeywayException.invalid(
            "another "
                + other
                + " sets "
                + variable
                + " too, and one would replace the other; rename one");
      }
    }

    @Override
    public void check(Consumer<StepCounts> test) {
      plan.checks().add(new Plan.Check(written.name(), test));
    }

    @Override
    public void show(int rows) {
      plan.shows().put(written.name(), rows);
    }

    @Override
    public StepOutputs read() {
      return StepPlanner.this.read(step(), written.body());
    }

    @Override
    public StepOutputs lookUp() {
      LookupBuilder.Planned lookup = lookups.add(written, input());
      return new StepOutputs(lookup.outputs(), "", lookup);
    }

    @Override
    public StepOutputs write() {
      return StepPlanner.this.write(
          written, planning.isPreview() ? input() : Sort.restored(step(), input()));
    }
  }

  private StepOutputs read(Step step, ConfigNode body) {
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
    return new StepOutputs(outputs, source.name(), null);
  }

  private StepOutputs write(StepSetting written, Flow input) {
    Step step = written.step();
    ConfigNode body = written.body();
    if (planning.isPreview() && !step.redirectsErrors()) {
      return new StepOutputs(input);
    }

    Sink sink;
    String detail;
    if (body.has("file")) {
      FileWrite file = new FileWrite(FileShapes.target(body, scope), input.schema());
      if (planning.staleness().write(written, file)) {
        plan.files().put(step.name(), file);
      }
      sink = file.sink();
      detail = file.path();
    } else {
      DatabaseWrite table =
          planning.askDatabase(
              TableTarget.read(body, input.schema(), planning.binding(), variables));
      table = throughStagingTable(table, body, input);
      plan.tables().put(step.name(), table);
      planning.staleness().write(written, table);
      contention.write(body, table);
      sink = table.sink();
      detail = Objects.requireNonNullElse(scope.text(body, "table"), "a statement");
    }
    return new StepOutputs(
        RowSteps.outputs(
            step, input.schema(), input.apply(step, new SinkStage(sink), input.schema())),
        detail,
        null);
  }

  /**
   * Unasked, only a large write gets a staging table, and only if its password stays out of the job
   * graph.
   */
  private DatabaseWrite throughStagingTable(DatabaseWrite write, ConfigNode body, Flow input) {
    Workers.Kind kind = plan.graph().workers().kind();
    Database database = write.database();
    if (!scope.flag(body, "staging_table", true)
        || kind == Workers.Kind.DIRECT
        || database.isEmbedded()
        || planning.isPreview()) {
      return write;
    }
    if (body.has("staging_table")) {
      plan.databases().add(database);
      return write.withStagingTable(false);
    }
    DatabaseWrite staged =
        kind == Workers.Kind.CLUSTER && database.isPortable()
            ? write.withStagingTable(true)
            : write;
    return staged.stagingTable() != null && input.size().rows() >= LEAST_STAGED_ROWS
        ? staged
        : write;
  }
}
