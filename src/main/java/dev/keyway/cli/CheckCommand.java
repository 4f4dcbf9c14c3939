package dev.keyway.cli;

import dev.keyway.run.DryRun;
import picocli.CommandLine.Command;

/** {@code keyway check}. */
@Command(
    name = "check",
    description =
        "Validates a pipeline against the real files and tables, and prints its plan. Changes nothing.")
final class CheckCommand extends PipelineCommand {
  @Override
  public Integer call() {
    new DryRun(options(), keyway.cancellation(), out()).check(file, arguments());
    return 0;
  }
}
