package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyway.testing.Sandbox.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JsonReportTest extends PipelineTestBase {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String COPY = "steps: [read: {file: in.csv}, write: {file: out.csv}]\n";
  private static final String LOOKUP =
      """
      references:
        customers: {file: customers.csv}
      steps:
        - read: {file: in.csv}
        - name: customer
          lookup: {from: customers, match: code, take: key, missing: %s}
        - count: loaded
      """;

  @BeforeEach
  void writeFiles() {
    box.write("in.csv", "code\nc-1\nC-9\nC-9\nx\n")
        .write("customers.csv", "code,key\nc-1,1\nc-9,9\n");
  }

  private String option(String name) {
    return "--report=" + box.path(name);
  }

  private Outcome reported(String pipeline) {
    return run(pipeline, option("logs/run.json"));
  }

  private ObjectNode report() throws IOException {
    return (ObjectNode)
        JSON.readTree(box.read("logs/run.json").replace(box.path("") + File.separator, ""));
  }

  private List<String> failedSteps() throws IOException {
    return report().findParents("failed").stream().map(step -> step.get("name").asText()).toList();
  }

  @Test
  void holdsEachStepsCountsAndTheMissingKeys() throws IOException {
    reported(LOOKUP.formatted("redirect") + "  - {input: customer.missing, count: lost}\n")
        .succeeded();
    ObjectNode report = report();
    assertThat(report.remove("seconds").isNumber(), is(true));
    JsonNode expected =
        JSON.readTree(
            """
            {"status": "succeeded", "runner": "direct", "variables": {"loaded": 1, "lost": 3},
             "steps": [
              {"name": "read_1", "kind": "read", "rows_in": 4, "rows_out": 4},
              {"name": "reference customers", "kind": "reference", "rows_in": 2, "rows_out": 2},
              {"name": "customer", "kind": "lookup", "strategy": "side-input",
               "rows_in": 4, "rows_out": 1, "matched": 1, "missing": 3, "inserted": 0,
               "outputs": {"missing": 3},
               "top_missing": [
                 {"key": ["C-9"], "rows": 2, "exact": true, "hint": "matches \\"c-9\\" with ignore: case"},
                 {"key": ["x"], "rows": 1, "exact": true, "hint": null}]},
              {"name": "count_3", "kind": "count", "rows_in": 1, "rows_out": 1},
              {"name": "count_4", "kind": "count", "rows_in": 3, "rows_out": 3}]}
            """);
    assertThat(report, is(expected));
  }

  @Test
  void variablesKeepTheirTypesEvenIfValidationFails() throws IOException {
    reported(
            """
            before:
              - {connection: db, sql: SELECT 1.25, set: rate}
              - {connection: db, sql: SELECT TRUE, set: flag}
              - {connection: db, sql: "SELECT '007'", set: code}
              - {connection: db, sql: "SELECT DATE '2024-02-29'", set: day}
              - {connection: db, sql: "SELECT CAST('NaN' AS double precision)", set: odd}
              - {connection: db, sql: SELECT CAST(NULL AS int), set: nothing}
            steps: [read: {file: in.csv}, select: cod, count: n]
            """)
        .failedWith(2);
    assertThat(
        report().get("variables").toString().replace('"', '\''),
        is("{'rate':1.25,'flag':true,'code':'007','day':'2024-02-29','odd':'NaN','nothing':null}"));
    assertThat(report().get("failed_step").asText(), is("select_2"));
  }

  @Test
  void aFileThatCannotBeReadIsReported() throws IOException {
    String message = reported("stepz: []\n").failedWith(2);
    assertThat(report().get("status").asText(), is("failed"));
    assertThat(report().get("exit_status").intValue(), is(2));
    assertThat(report().get("error").asText(), is(message));
    assertThat(report().get("steps").toString(), is("[]"));
  }

  @Test
  void aFailedLookupIsMarkedAndItsCountsArePartial() throws IOException {
    String message = reported(LOOKUP.formatted("fail")).failedWith(1);
    assertThat(report().get("error").asText(), is(message));
    assertThat(failedSteps(), contains("customer"));
    assertThat(report().at("/steps/2/partial").booleanValue(), is(true));
    assertThat(report().at("/steps/2/top_missing/0/key/0").asText(), is("C-9"));
  }

  @Test
  void aFailureWhilePublishingMarksItsStep() throws IOException {
    sql("CREATE TABLE fine (code varchar(9)); CREATE TABLE strict (code varchar(9) PRIMARY KEY)");
    String message =
        reported(
                """
                steps:
                  - read: {file: in.csv}
                  - write: {connection: db, table: fine}
                  - {name: second, write: {connection: db, table: strict}}
                """)
            .failedWith(1);
    assertThat(message, startsWith("pipeline.yaml, line 4, step \"second\": cannot write to"));
    assertThat(report().get("failed_step").asText(), is("second"));
    assertThat(failedSteps(), contains("second"));
    assertThat(report().findValues("partial"), is(List.of()));
  }

  @Test
  void stepsOfRunAndForEachNameTheirPipeline() throws IOException {
    box.write("copy.yaml", COPY)
        .write("in/a.csv", "n\n1\n")
        .write("in/b.csv", "n\n2\n")
        .write(
            "each.yaml", "for_each: {file: in/*.csv}\nsteps: [read: {file: '${file}'}, count: n]");
    reported("run: [copy.yaml, each.yaml]\n").succeeded();
    assertThat(
        report().findValuesAsText("pipeline").stream().distinct().toList(),
        contains("copy.yaml", "each.yaml for a.csv", "each.yaml for b.csv"));
  }

  @Test
  void noReportHoldsAPasswordHoweverItIsEscaped() {
    box.run(
            """
            connections:
              other: {url: "jdbc:h2:mem:guarded", user: sa, password: 'Zebra"<&>Quartz'}
            before:
              - {connection: other, sql: 'SELECT ''Zebra"<&>Quartz''', set: leak}
            steps: [read: {file: in.csv}, count: n]
            """,
            option("run.json"),
            option("run.HTML"))
        .succeeded();
    for (String name : List.of("run.json", "run.HTML")) {
      assertThat(box.read(name), allOf(containsString("****"), not(containsString("Quartz"))));
    }
  }

  @Test
  void aWrongNameOrPlaceIsRefusedBeforeTheRun() {
    assertThat(
        run(COPY, option("run.txt")).failedWith(2),
        is("--report run.txt: the name must end in .json or .html"));
    assertThat(
        run(COPY, option("in.csv/run.json")).failedWith(2),
        is(
            "cannot write the report in.csv/run.json: in.csv is in the way; give --report another place"));
    assertThat(
        box.write("p.json", COPY).keyway("run", "p.json", option("p.json")).failedWith(2),
        is("--report p.json: that is a folder or an input of this command; choose another name"));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void aReportThatIsLostAfterPublishingLeavesTheRunSuccessful() throws IOException {
    // The loop moves the reserved file away, and the write puts a folder in its place.
    box.write(
            "move.yaml",
            "for_each: {file: lost.json, move_to: done}\nbefore: {connection: db, sql: SELECT 1}\n"
                + connected(""))
        .write("block.yaml", COPY.replace("out.csv", "lost.json/out.csv"));
    Outcome outcome =
        run("run: [move.yaml, block.yaml]\n", option("lost.json"), option("logs/run.json"));
    assertThat(
        outcome.succeeded().err().strip(),
        allOf(
            startsWith("keyway: cannot write the report lost.json: "),
            endsWith(". The run itself succeeded; do not repeat it.")));
    assertThat(report().get("status").asText(), is("succeeded"));
  }
}
