package dev.keyway.cli;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.Secret;
import dev.keyway.io.Storage;
import dev.keyway.report.Progress;
import dev.keyway.report.ReportFile;
import dev.keyway.report.RunReport;
import dev.keyway.run.Run;
import dev.keyway.run.runner.RunOptions;
import dev.keyway.run.state.RerunOptions;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--resume",
      description = "Goes on after the last entry that an unfinished run published.")
  private boolean resume;

  @Option(
      names = "--restart",
      description = "Starts at the top, whatever an unfinished run published.")
  private boolean restart;

  @Option(
      names = "--state-dir",
      paramLabel = "DIR",
      description = "Where unfinished runs are recorded. The default is the user's state folder.")
  private @Nullable String stateDir;

  @Option(
      names = "--assume",
      paramLabel = "loaded|not-loaded",
      description = "Answers an earlier run that could not tell whether rows were loaded.")
  private @Nullable String assumed;

  private RerunOptions rerunOptions() {
    if (resume && restart) {
      throw KeywayException.invalid("--resume and --restart exclude each other; give one");
    }
    if (assumed != null && !List.of("loaded", "not-loaded").contains(assumed)) {
      throw KeywayException.invalid("--assume must be loaded or not-loaded");
    }
    if (stateDir != null && !Storage.isLocal(stateDir)) {
      throw KeywayException.invalid(
          "--state-dir needs locks, so it must be a local or a mounted folder");
    }
    RerunOptions.Start start =
        restart
            ? RerunOptions.Start.RESTART
            : resume || assumed != null ? RerunOptions.Start.RESUME : RerunOptions.Start.PLAIN;
    return new RerunOptions(
        start,
        stateDir == null ? RerunOptions.defaultStateDir() : Path.of(stateDir),
        assumed == null ? null : assumed.equals("loaded"));
  }

  @Override
  public Integer call() {
    PrintWriter err = spec.commandLine().getErr();
    RunOptions options = options();
    RerunOptions rerun = rerunOptions();
    List<ReportFile> reportFiles = new ArrayList<>();
    for (String path : reportPaths) {
      reportFiles.add(new ReportFile(path, inputFiles()));
    }
    for (ReportFile reportFile : reportFiles) {
      reportFile.reserve();
    }
    try (Progress progress = keyway.progress(err);
        Run run = new Run(options, rerun, keyway.cancellation(), out(), progress)) {
      RunReport report = run.run(file, this::arguments);
      progress.pause();
      return conclude(report, reportFiles, err);
    }
  }

  private int conclude(RunReport report, List<ReportFile> reportFiles, PrintWriter err) {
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
