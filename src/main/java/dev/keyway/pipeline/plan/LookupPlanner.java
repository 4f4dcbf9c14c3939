package dev.keyway.pipeline.plan;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Schema;
import dev.keyway.engine.Flow;
import dev.keyway.engine.SinkStage;
import dev.keyway.engine.Step;
import dev.keyway.file.FileWrite;
import dev.keyway.file.ReferenceCache;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.MissingPolicy;
import dev.keyway.lookup.Reference;
import dev.keyway.pipeline.Link;
import dev.keyway.pipeline.Scope;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.step.Counters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Plans a file's lookups, and each reference once for all that look in it. */
final class LookupPlanner {
  private final Planning planning;
  private final Plan plan;
  private final Function<Link, Flow> flows;
  private final LookupBuilder lookups;
  private final Map<String, LookupSettings> settings = new HashMap<>();
  private final Map<Link, Reference> references = new HashMap<>();

  /**
   * Reads the settings of every lookup, since a source is planned for all that use it.
   *
   * @param flows gives the output of a step that is planned already
   */
  LookupPlanner(Planning planning, Scope scope, Function<Link, Flow> flows) {
    this.planning = planning;
    this.flows = flows;
    plan = planning.plan();
    lookups =
        new LookupBuilder(
            planning.variables(),
            planning.purpose().workers().heapForPlanning(),
            !planning.isPreview());
    for (StepSetting step : planning.steps()) {
      if (step.kind().equals("lookup")) {
        Link unused = new Link(step.name(), LookupBuilder.UNUSED);
        boolean isRead =
            planning.steps().stream().anyMatch(other -> other.links().contains(unused));
        settings.put(
            step.name(),
            step.body()
                .locate(step.subject(), () -> LookupReader.read(step.body(), scope))
                .withListsUnused(isRead));
      }
    }
  }

  private LookupSettings settingsOf(StepSetting lookup) {
    return requireNonNull(settings.get(lookup.name()));
  }

  /** Whether the order of a step's rows decides what some lookup takes from them. */
  boolean ranksRowsOf(String step) {
    return planning.steps().stream()
        .filter(lookup -> planning.staleness().feeds(step, lookup))
        .anyMatch(lookup -> settingsOf(lookup).dependsOnOrder());
  }

  LookupBuilder.Planned add(StepSetting written, Flow input) {
    LookupSettings lookup = settingsOf(written);
    Link from = written.from();
    LookupBuilder.Planned planned;
    if (from == null) {
      RowQuery query = ownQuery(written.body(), input.schema());
      planned = lookups.apply(written.step(), input, query, lookup);
      planning.staleness().lookup(written, query);
    } else {
      planned =
          lookups.apply(
              written.step(), input, references.computeIfAbsent(from, this::reference), lookup);
      planning.staleness().lookup(written, lookup.missing() == MissingPolicy.INSERT);
    }
    if (lookup.maxMissing() != null) {
      plan.limitedLookups().add(written.name());
      plan.checks().add(new Plan.Check(written.name(), lookup.maxMissing()::check));
    }
    return planned;
  }

  private RowQuery ownQuery(ConfigNode lookup, Schema input) {
    Database database = planning.workersDatabase(lookup.get("connection"));
    return planning.askDatabase(
        () -> RowQuery.of(database, lookup.get("query").text(), input, planning.variables()));
  }

  private Reference reference(Link from) {
    List<LookupSettings> users =
        planning.steps().stream()
            .filter(step -> from.equals(step.from()))
            .map(this::settingsOf)
            .toList();
    for (ConfigNode declared : planning.binding().file().section("references").values()) {
      if (StepSetting.referenceStep(declared.key()).equals(from.step())) {
        return declared.locate(from.step(), () -> reference(declared, users));
      }
    }
    return Reference.of(Step.named(from.toString()), flows.apply(from), new int[0], users);
  }

  /** The step that reads an entry of {@code references}. */
  static Step referenceStep(ConfigNode declared) {
    String name = StepSetting.referenceStep(declared.key());
    return new Step(name, declared.place() + ", " + name, false);
  }

  private Reference reference(ConfigNode declared, List<LookupSettings> users) {
    Step step = referenceStep(declared);
    ReferenceCache cache =
        declared.has("cache")
            ? new Sources(planning.binding(), planning.variables()).cache(declared)
            : null;
    Source cached = cache == null || planning.purpose().refreshesCaches() ? null : cache.open();
    Source source = cached != null ? cached : Reference.inOwnOrder(planning.open(declared), users);
    plan.steps()
        .add(
            new PlannedStep(
                step,
                PlannedStep.REFERENCE,
                source.name(),
                List.of(),
                Map.of(Flow.MAIN, source.schema()),
                null));
    planning.staleness().source(step.name(), source);
    if (cache == null || cached != null || planning.isPreview()) {
      return Reference.of(plan.graph(), step, source, users);
    }
    FileWrite copy = cache.writer(source.schema(), source.order());
    plan.files().put(step.name(), copy);
    Flow rows =
        plan.graph().read(step, source, source.schema().all()).count(step, Counters.ROWS_OUT);
    return Reference.of(
        step, rows.apply(step, new SinkStage(copy.sink()), rows.schema()), source.order(), users);
  }
}
