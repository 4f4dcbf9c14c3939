package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Variables;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.pipeline.Arguments;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.report.Progress;
import dev.keyway.report.RunReport;
import dev.keyway.run.outline.Preflight;
import dev.keyway.run.runner.RunOptions;
import dev.keyway.run.state.Journal;
import dev.keyway.run.state.Recovery;
import dev.keyway.run.state.RerunOptions;
import dev.keyway.run.state.RunRecord;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;

/** One {@code keyway run}: checks the job, finds where it starts, and runs it to its end. */
public final class Run implements AutoCloseable {
  private final RunOptions options;
  private final Cancellation cancellation;
  private final RunLog log;
  private final Recovery recovery;
  private Journal journal = Journal.inMemory();

  /** Prints each pipeline's summary to {@code out} as it ends. */
  public Run(
      RunOptions options,
      RerunOptions rerun,
      Cancellation cancellation,
      PrintWriter out,
      Progress progress) {
    this.options = options;
    this.cancellation = cancellation;
    log = new RunLog(out, progress);
    recovery = new Recovery(rerun, log::say, cancellation::sleep);
  }

  /** Runs to the end. A failure is in the report, not thrown. */
  public RunReport run(Path path, Supplier<Arguments> given) {
    long begun = System.nanoTime();
    KeywayException failure = null;
    try (Jobs jobs = new Jobs(options, cancellation)) {
      PipelineFile file = PipelineFile.read(path);
      Arguments arguments = given.get();
      Variables now = Variables.atStart();
      Binding job = Binding.of(file, arguments, now);
      Preflight.checkJob(job, arguments.names());
      RunRecord.Opened record = RunRecord.open(job, now, recovery);
      journal = record.journal();
      new Sequencer(new RunContext(jobs, cancellation, recovery, log))
          .runFile(Binding.of(file, arguments, record.start()), journal.root());
      journal.finish();
    } catch (RuntimeException | OutOfMemoryError thrown) {
      failure = withAdvice(cancellation.account(Failure.explain(thrown)));
    } finally {
      ConnectionPool.closeAll();
    }
    return log.report(path, options.runner(), Duration.ofNanos(System.nanoTime() - begun), failure);
  }

  private KeywayException withAdvice(KeywayException failure) {
    return !journal.canResume()
        ? failure
        : new KeywayException(
            failure.kind(),
            failure.getMessage() + "\nTo go on from there, rerun with --resume.",
            failure);
  }

  /**
   * Removes the record of a run that finished. That comes last of all, because a run that is killed
   * after it looks like a failed one to its scheduler, and like a finished one to Keyway.
   */
  @Override
  public void close() {
    journal.close();
  }
}
