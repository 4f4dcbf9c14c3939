package dev.keyway.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.io.Secret;
import dev.keyway.lookup.Diagnosis;
import dev.keyway.lookup.LookupBuilder;
import dev.keyway.pipeline.Link;
import dev.keyway.step.Counters;
import dev.keyway.step.RowLimit;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A run as JSON, for schedulers and monitors. Holds no password. */
final class JsonReport {
  private static final Pattern NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

  private final RunReport run;
  private final JsonGenerator json;

  private JsonReport(RunReport run, JsonGenerator json) {
    this.run = run;
    this.json = json;
  }

  static String of(RunReport run) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
      new JsonReport(run, json).writeRun();
    }
    return text + "\n";
  }

  private void writeRun() throws IOException {
    KeywayException failure = run.failure();
    json.writeStartObject();
    json.writeStringField("status", failure == null ? "succeeded" : "failed");
    json.writeStringField("runner", run.runner());
    json.writeNumberField("seconds", BigDecimal.valueOf(run.time().toMillis(), 3));
    if (failure != null) {
      json.writeNumberField("exit_status", run.exitStatus());
      writeText("error", failure.getMessage());
      writeText("failed_step", run.failedStep());
    }
    Map<String, Value> variables = new LinkedHashMap<>();
    run.pipelines().forEach(pipeline -> variables.putAll(pipeline.variables()));
    json.writeObjectFieldStart("variables");
    for (Map.Entry<String, Value> variable : variables.entrySet()) {
      json.writeFieldName(variable.getKey());
      writeValue(variable.getValue());
    }
    json.writeEndObject();
    json.writeArrayFieldStart("steps");
    for (PipelineReport pipeline : run.pipelines()) {
      for (StepReport step : pipeline.steps()) {
        writeStep(pipeline, step);
      }
    }
    json.writeEndArray();
    if (!run.entries().isEmpty()) {
      writeEntries();
    }
    json.writeEndObject();
  }

  private void writeEntries() throws IOException {
    json.writeArrayFieldStart("entries");
    for (EntryReport entry : run.entries()) {
      json.writeStartObject();
      writeText("place", entry.place());
      writeText("action", entry.action());
      writeText("outcome", entry.outcome());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeValue(Value value) throws IOException {
    String text = redact(value.asText());
    if (text != null && value.type().kind().isNumber() && NUMBER.matcher(text).matches()) {
      json.writeNumber(text);
    } else if (text != null && value.type().kind() == Type.Kind.BOOLEAN) {
      json.writeBoolean(Boolean.parseBoolean(text));
    } else {
      json.writeString(text);
    }
  }

  private void writeStep(PipelineReport pipeline, StepReport step) throws IOException {
    String name = step.step().name();
    LookupBuilder.Planned lookup = step.step().lookup();
    json.writeStartObject();
    writeText("name", name);
    json.writeStringField("kind", step.step().kind());
    if (!pipeline.title().equals(run.title())) {
      writeText("pipeline", pipeline.title());
    }
    if (lookup != null) {
      json.writeStringField("strategy", lookup.strategy().toString());
    }
    json.writeNumberField(Counters.ROWS_IN, step.rowsIn());
    json.writeNumberField(Counters.ROWS_OUT, step.count(Counters.ROWS_OUT));
    for (Map.Entry<String, Long> count : step.ownCounts().entrySet()) {
      json.writeNumberField(count.getKey(), count.getValue());
    }
    if (!step.sideOutputs().isEmpty()) {
      json.writeObjectFieldStart("outputs");
      for (Link output : step.sideOutputs()) {
        json.writeNumberField(output.output(), step.rowsTo(output));
      }
      json.writeEndObject();
    }
    RowLimit maxErrors = step.step().maxErrors();
    if (maxErrors != null) {
      json.writeStringField("max_errors", maxErrors.toString());
    }
    if (lookup != null) {
      writeMissing(step);
    }
    if (name.equals(pipeline.failedStep())) {
      json.writeBooleanField("failed", true);
    }
    if (pipeline.isPartial()) {
      json.writeBooleanField("partial", true);
    }
    json.writeEndObject();
  }

  private void writeMissing(StepReport step) throws IOException {
    json.writeArrayFieldStart("top_missing");
    for (Diagnosis.Finding finding : step.topMissing()) {
      json.writeStartObject();
      json.writeArrayFieldStart("key");
      for (String part : finding.key()) {
        json.writeString(redact(part));
      }
      json.writeEndArray();
      json.writeNumberField("rows", finding.rows());
      json.writeBooleanField("exact", finding.isExact());
      writeText("hint", finding.hint());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeText(String name, @Nullable String text) throws IOException {
    json.writeStringField(name, redact(text));
  }

  /** Each value is redacted before it is escaped, which would disguise a password. */
  private static @Nullable String redact(@Nullable String text) {
    return text == null ? null : Secret.redact(text);
  }
}
