package dev.keyway.run;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.pipeline.Entry;
import dev.keyway.report.EntryReport;
import dev.keyway.report.PipelineReport;
import dev.keyway.report.Progress;
import dev.keyway.report.RunReport;
import dev.keyway.report.Summary;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints what each part of a run did as it ends, and keeps that for the report. */
final class RunLog {
  private final PrintWriter out;
  private final Progress progress;
  private final List<PipelineReport> pipelines = new ArrayList<>();
  private final List<EntryReport> entries = new ArrayList<>();

  RunLog(PrintWriter out, Progress progress) {
    this.out = out;
    this.progress = progress;
  }

  Progress progress() {
    return progress;
  }

  /** Prints a line, without its passwords. Any thread may call it. */
  void say(String line) {
    progress.pause();
    out.println(Secret.redact(line));
    out.flush();
  }

  void add(PipelineReport report) {
    pipelines.add(report);
  }

  void summarize(PipelineReport report) {
    if (!report.steps().isEmpty()) {
      say((report.title() + "\n" + Summary.of(report)).stripTrailing());
    }
  }

  void ended(Entry entry, String action, String outcome) {
    entries.add(new EntryReport(entry.place(), action, outcome));
    say(entry.settings().place() + ": " + action + ": " + outcome);
  }

  /** Notes a failure, whose message is printed at the end of the run. */
  void failed(Entry entry, String action) {
    entries.add(new EntryReport(entry.place(), action, "failed"));
  }

  RunReport report(Path path, String runner, Duration time, @Nullable KeywayException failure) {
    return new RunReport(path.toString(), runner, time, pipelines, entries, failure);
  }
}
