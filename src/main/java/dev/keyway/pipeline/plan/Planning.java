package dev.keyway.pipeline.plan;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Variables;
import dev.keyway.io.Source;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.QueryColumns;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.List;
import java.util.function.Supplier;

/** What the parts of a planner share: the file with its values, and the plan so far. */
record Planning(
    Binding binding,
    Variables variables,
    PlanOptions purpose,
    boolean isPreview,
    Plan plan,
    StaleReadCheck staleness) {

  /**
   * Something is absent that a skipped {@code before} or an earlier pipeline might have made, or
   * only running a procedure would tell.
   */
  static final class Unchecked extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unchecked(KeywayException cause) {
      super(cause.getMessage(), cause);
    }
  }

  Planning(Binding binding, Variables variables, PlanOptions purpose, boolean isPreview) {
    this(
        binding,
        variables,
        purpose,
        isPreview,
        Plan.empty(purpose.workers()),
        new StaleReadCheck(binding.file().steps()));
  }

  List<StepSetting> steps() {
    return binding.file().steps();
  }

  /** The source that a {@code read} step or a reference describes. */
  Source open(ConfigNode source) {
    Supplier<Source> opener = new Sources(binding, variables).describe(source, isPreview);
    source.find("connection").ifPresent(this::workersDatabase);
    Source opened =
        source.has("file") ? reach(purpose.mayLackFiles(), opener) : askDatabase(opener);
    return opened instanceof DatabaseSource database ? database.sharing(plan.snapshots()) : opened;
  }

  /** The database that a setting names, noted as one to which workers connect. */
  Database workersDatabase(ConfigNode name) {
    Database database = binding.database(name);
    plan.databases().add(database);
    return database;
  }

  /** Runs work that needs tables, which a check may have to do without. */
  <T> T askDatabase(Supplier<T> work) {
    return reach(purpose.mayLackTables(), work);
  }

  private static <T> T reach(boolean mayBeAbsent, Supplier<T> work) {
    try {
      return work.get();
    } catch (KeywayException e) {
      throw e instanceof QueryColumns.NotRun
              || (mayBeAbsent && e.kind() == KeywayException.Kind.INVALID)
          ? new Unchecked(e)
          : e;
    }
  }
}
