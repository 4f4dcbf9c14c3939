package dev.keyway.report;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import dev.keyway.lookup.Diagnosis;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.step.Counters;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A run as one page, which has no script and loads nothing. Holds no password. */
final class HtmlReport {
  private static final int MOST_UNFOLDED = 5;

  private HtmlReport() {}

  static String of(RunReport run) throws IOException {
    KeywayException failure = run.failure();
    String status = failure == null ? "succeeded" : "failed";
    List<PipelineReport> pipelines =
        run.pipelines().stream()
            .filter(pipeline -> !pipeline.steps().isEmpty() || !pipeline.variables().isEmpty())
            .toList();
    return Markup.of(
            """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy"
             content="default-src 'none'; style-src 'unsafe-inline'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>%s: %s</title>
            <style>%s</style></head>
            <body><header><div><p class="brand">Keyway run</p>
            <h1>%s <span class="status %s">%s</span></h1></div>
            <dl>%s</dl></header>
            %s
            %s
            </body></html>
            """,
            run.title(),
            status,
            style(),
            run.title(),
            status,
            status,
            totals(run),
            failure == null ? Markup.NONE : error(failure),
            Markup.of(
                "%s%s",
                entries(run.entries()),
                Markup.join(
                    pipelines.stream()
                        .map(
                            pipeline ->
                                section(run, pipeline, pipelines.size() <= MOST_UNFOLDED)))))
        .toString();
  }

  private static Markup entries(List<EntryReport> entries) {
    if (entries.isEmpty()) {
      return Markup.NONE;
    }
    return Markup.of(
        "<section class=\"card\"><table class=\"entries\"><tr><th>Entry<th>Does<th>Outcome</tr>%s</table></section>",
        Markup.join(
            entries.stream()
                .map(
                    entry ->
                        Markup.of(
                            "<tr><td>%s<td>%s<td>%s</tr>",
                            entry.place(), entry.action(), entry.outcome()))));
  }

  private static Markup style() throws IOException {
    try (InputStream in = requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
      return Markup.trusted(Storage.readText(in));
    }
  }

  private static Markup totals(RunReport run) {
    String time = run.time().toMinutes() == 0 ? run.seconds() : Figures.clock(run.time());
    Stream<Markup> rows =
        run.failure() != null
            ? Stream.empty()
            : Stream.of(
                figure("rows read", total(run, "read", true)),
                figure("rows written", total(run, "write", false)));
    return Markup.join(
        Stream.concat(rows, Stream.of(figure("time", time), figure("runner", run.runner()))));
  }

  private static String total(RunReport run, String kind, boolean ofRowsIn) {
    return Figures.count(
        run.pipelines().stream()
            .flatMap(pipeline -> pipeline.steps().stream())
            .filter(step -> step.step().kind().equals(kind))
            .mapToLong(step -> ofRowsIn ? step.rowsIn() : step.count(Counters.ROWS_OUT))
            .sum());
  }

  private static Markup figure(String name, String value) {
    return Markup.of("<div><dt>%s</dt><dd>%s</dd></div>", name, value);
  }

  private static Markup error(KeywayException failure) {
    String meaning =
        switch (failure.kind()) {
          case FAILED -> "Nothing was published, so the run can be repeated";
          case INVALID -> "The command or the pipeline is wrong; no row was written";
          case PUBLISHED -> "Something was published, or may have been; check before a rerun";
        };
    return Markup.of(
        "<section class=\"error\"><h2>%s (exit status %s)</h2><pre>%s</pre></section>",
        meaning, failure.kind().exitStatus(), failure.getMessage());
  }

  /** A pipeline of a {@code run} or a {@code for_each} gets a heading, under which it folds. */
  private static Markup section(RunReport run, PipelineReport pipeline, boolean isOneOfFew) {
    Markup body =
        Markup.of(
            "%s%s", pipeline.steps().isEmpty() ? Markup.NONE : flow(pipeline), variables(pipeline));
    return pipeline.title().equals(run.title())
        ? body
        : Markup.of(
            "<details%s><summary>%s</summary>\n%s</details>",
            isOneOfFew || pipeline.failedStep() != null ? " open" : "", pipeline.title(), body);
  }

  private static Markup flow(PipelineReport pipeline) {
    return Markup.of(
        """
        %s<div class="overview">%s
        <div class="lookups">%s</div></div>
        <section class="card"><table class="steps">
        <tr><th>Step<th>Kind<th class="number">Rows in<th class="number">Rows out<th>Notes</tr>
        %s</table></section>""",
        pipeline.isPartial()
            ? Markup.of(
                "<p class=\"partial\">The job did not finish, so these counts cover at most the"
                    + " part of the input in which it failed.</p>")
            : Markup.NONE,
        FlowDiagram.of(pipeline),
        Markup.join(
            pipeline.steps().stream()
                .filter(step -> step.step().lookup() != null)
                .map(step -> lookup(pipeline, step))),
        Markup.join(pipeline.steps().stream().map(step -> row(pipeline, step))));
  }

  private static String mark(PipelineReport pipeline, StepReport step) {
    return step.step().name().equals(pipeline.failedStep()) ? "failed" : "";
  }

  private static Markup row(PipelineReport pipeline, StepReport step) {
    return Markup.of(
        "<tr class=\"%s\"><td>%s<td>%s<td class=\"number\">%s<td class=\"number\">%s<td>%s</tr>",
        mark(pipeline, step),
        step.step().name(),
        step.step().kind(),
        Figures.count(step.rowsIn()),
        Figures.count(step.count(Counters.ROWS_OUT)),
        Summary.notes(step));
  }

  private static Markup lookup(PipelineReport pipeline, StepReport step) {
    LookupBuilder.Planned lookup = requireNonNull(step.step().lookup());
    return Markup.of(
        """
        <section class="card lookup %s">
        <h2><span>%s</span> <span class="strategy">%s</span> <span class="rate">%s</span></h2>
        <div class="bar"><div style="width:%s"></div></div>
        <p>%s</p>%s%s</section>""",
        mark(pipeline, step),
        step.step().name(),
        lookup.strategy(),
        step.matchRate().orElse("no rows"),
        step.matchRate().orElse("0"),
        String.join(" · ", StepReport.spell(step.ownCounts())),
        lookup.note() == null ? Markup.NONE : Markup.of("<p>%s</p>", lookup.note()),
        missingKeys(step.topMissing()));
  }

  private static Markup missingKeys(List<Diagnosis.Finding> findings) {
    if (findings.isEmpty()) {
      return Markup.NONE;
    }
    return Markup.of(
        "<table class=\"keys\"><tr><th>Missing %s<th class=\"number\">Rows<th>Near miss</tr>%s</table>",
        String.join(", ", findings.get(0).columns()),
        Markup.join(findings.stream().map(HtmlReport::missingKey)));
  }

  private static Markup missingKey(Diagnosis.Finding finding) {
    return Markup.of(
        "<tr><td>%s<td class=\"number\">%s<td>%s</tr>",
        Markup.join(
            finding.key().stream()
                .map(
                    part ->
                        part == null
                            ? Markup.of("<i>NULL</i>")
                            : Markup.of("<code>%s</code>", part))),
        (finding.isExact() ? "" : "at least ") + Figures.count(finding.rows()),
        Objects.requireNonNullElse(finding.hint(), ""));
  }

  private static Markup variables(PipelineReport pipeline) {
    if (pipeline.variables().isEmpty()) {
      return Markup.NONE;
    }
    return Markup.of(
        "<section class=\"card\"><table class=\"variables\"><tr><th>Variable<th>Value</tr>%s</table></section>",
        Markup.join(
            pipeline.variables().entrySet().stream()
                .map(
                    variable ->
                        Markup.of(
                            "<tr><td>%s<td>%s</tr>",
                            variable.getKey(),
                            Objects.requireNonNullElse(variable.getValue().asText(), "NULL")))));
  }
}
