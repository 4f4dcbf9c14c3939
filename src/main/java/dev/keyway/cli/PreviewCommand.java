package dev.keyway.cli;

import dev.keyway.data.KeywayException;
import dev.keyway.run.DryRun;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code keyway preview}. */
@Command(
    name = "preview",
    description = "Shows the first rows of a step or a reference. Changes nothing.")
final class PreviewCommand extends PipelineCommand {
  private static final int MOST_ROWS = 100_000;

  @Option(
      names = "--step",
      paramLabel = "NAME",
      description =
          "A step, an output such as NAME.missing, or a reference. The default is the last step.")
  private @Nullable String step;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "How many rows to show. The default is 20.")
  private int rows = 20;

  @Override
  public Integer call() {
    if (rows < 1 || rows > MOST_ROWS) {
      throw KeywayException.invalid("--rows is " + rows + "; it must be from 1 to " + MOST_ROWS);
    }
    new DryRun(options(), keyway.cancellation(), out()).preview(file, arguments(), step, rows);
    return 0;
  }
}
