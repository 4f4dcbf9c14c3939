package dev.keyway.pipeline.step.spi;

import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Step;
import dev.keyway.engine.manifest.StepCounts;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** What the planner offers one step while it is planned. */
public interface StepContext {
  Step step();

  /** The rows of each input. */
  List<Flow> inputs();

  /** The rows of its one input. */
  default Flow input() {
    return inputs().get(0);
  }

  /** What expressions bind as {@code :name}. */
  Variables variables();

  /** Reads settings, with their parameters filled in. */
  SettingReader scope();

  /** Has a variable set to the number of rows that the step is given. */
  void countInto(String variable);

  /** Has a variable set from the step's counts, once the job has ended and passed its checks. */
  void assign(String variable, Function<StepCounts, Value> value);

  /** Has the step's counts tested before anything is published. The test throws to fail the run. */
  void check(Consumer<StepCounts> test);

  /** Has the first rows that the step samples printed at the end of the run. */
  void show(int rows);

  /** Plans the step as a {@code read}, which the checks of the whole file must know about. */
  StepOutputs read();

  /** The same for a {@code lookup}. */
  StepOutputs lookUp();

  /** The same for a {@code write}. */
  StepOutputs write();
}
