package dev.keyway.cli;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.Secret;
import dev.keyway.report.Progress;
import dev.keyway.report.ReportFile;
import dev.keyway.report.RunReport;
import dev.keyway.run.Run;
import dev.keyway.run.runner.RunOptions;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code keyway run}. */
@Command(
    name = "run",
    addMethodSubcommands = false,
    description = "Runs a pipeline and prints each step's row counts.")
final class RunCommand extends PipelineCommand {
  @Option(
      names = "--report",
      paramLabel = "FILE.json|FILE.html",
      description = "Writes a report of the run, even if it fails.")
  private List<String> reportPaths = new ArrayList<>();

  @Override
  public Integer call() {
    PrintWriter err = spec.commandLine().getErr();
    RunOptions options = options();
    List<ReportFile> reportFiles = new ArrayList<>();
    for (String path : reportPaths) {
      reportFiles.add(new ReportFile(path, inputFiles()));
    }
    for (ReportFile reportFile : reportFiles) {
      reportFile.reserve();
    }
    RunReport report;
    try (Progress progress = keyway.progress(err)) {
      report = new Run(options, keyway.cancellation(), out(), progress).run(file, this::arguments);
    }
    KeywayException failure = report.failure();
    if (failure != null) {
      keyway.fail(failure, err);
    } else {
      out().println("Done in " + report.seconds() + ".");
    }
    for (ReportFile reportFile : reportFiles) {
      write(reportFile, report, err);
    }
    return report.exitStatus();
  }

  /** Leaves the exit status alone, or a scheduler would repeat a load that is published. */
  private static void write(ReportFile reportFile, RunReport report, PrintWriter err) {
    try {
      reportFile.write(report);
    } catch (RuntimeException | OutOfMemoryError thrown) {
      err.println(
          "keyway: "
              + Secret.redact(Failure.explain(thrown).getMessage())
              + (report.failure() == null ? ". The run itself succeeded; do not repeat it." : ""));
    }
  }
}
