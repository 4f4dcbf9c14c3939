package dev.keyway.pipeline;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import dev.keyway.data.KeywayException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonSchemaTest {
  private static final JsonSchemaFactory VALIDATORS =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);
  private static final com.networknt.schema.JsonSchema SCHEMA =
      VALIDATORS.getSchema(JsonSchema.text());

  @TempDir Path folder;

  private static Set<ValidationMessage> faults(String yaml) {
    return SCHEMA.validate(yaml, InputFormat.YAML);
  }

  private void validateAsKeywayDoes(String yaml) throws IOException {
    PipelineFile.validate(Files.writeString(folder.resolve("pipeline.yaml"), yaml));
  }

  @Test
  void theCopyInTheDocsIsCurrent() throws IOException {
    assertThat(
        "Run: scripts/keyway schema > docs/pipeline.schema.json",
        Files.readString(Path.of("docs/pipeline.schema.json")).equals(JsonSchema.text()));
  }

  @Test
  void isAValidSchema() {
    assertThat(
        VALIDATORS
            .getSchema(SchemaLocation.of("classpath:draft-07/schema"))
            .validate(JsonSchema.text(), InputFormat.JSON),
        is(empty()));
  }

  /** Files of parameters hold the user's own keys, and Beam YAML is another language. */
  static List<Path> examples() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("pipelines"))) {
      return files
          .filter(file -> file.toString().endsWith(".yaml"))
          .filter(file -> !file.toString().matches(".*([/\\\\]work[/\\\\]|params|beam-yaml).*"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void acceptsEveryExample(Path file) throws IOException {
    assertThat(faults(Files.readString(file)), is(empty()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "steps: {read: {file: a.csv, header_row: '${row}', trim: '${env.TRIM}'}}",
        "steps: [read: {file: 2024, header_row: '2', trim: false, decimal_separator: ','}, show: ]",
        "steps: [read: {file: a}, lookup: {match: a, missing: KEEP, ignore: case, take: [a, b: c]}]",
        "steps: [read: {file: a}, lookup: {strategy: '${how}', defaults: {a: -1, b: null}}]",
        "{params: {a: 1, b: {type: date}, c: }, run: a.yaml, before: {sql: SELECT 1}}"
      })
  void acceptsWhatKeywayDoes(String yaml) throws IOException {
    validateAsKeywayDoes(yaml);
    assertThat(faults(yaml), is(empty()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "step: []",
        "[read: {file: a}]",
        "steps: [read: a.csv]",
        "steps: [name: nothing]",
        "steps: [{read: {file: a}, write: {file: b}}]",
        "steps: [read: {fille: a}]",
        "steps: [read: {file: a, header_row: two}]",
        "steps: [read: {file: a, header_row: -1}]",
        "steps: [read: {file: a, trim: maybe}]",
        "steps: [read: {file: a, decimal_separator: x}]",
        "steps: [read: {file: a}, lookup: {missing: ignore}]",
        "steps: [read: {file: a}, lookup: {ignore: [case, zeros]}]",
        "steps: [read: {file: a}, filter: [a]]",
        "references: {r: {file: a, cache: 12h}}",
        "connections: {db: {host: localhost}}"
      })
  void rejectsWhatKeywayDoes(String yaml) {
    assertThrows(KeywayException.class, () -> validateAsKeywayDoes(yaml));
    assertThat(faults(yaml), is(not(empty())));
  }
}
