package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Sandbox;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StaleReadCheckTest extends PipelineTestBase {
  private static final String START =
      """
      references:
        table: {connection: db, table: d}
        query: {connection: db, query: SELECT k FROM d}
      steps:
        - {name: rows, read: {file: in.csv}}
      """;
  private static final String LOAD = "write: {connection: db, table: d}";
  private static final String OWN_SQL =
      "lookup: {connection: db, query: 'SELECT k FROM d WHERE k = :k'}";
  private static final String BY_STEP =
      "{name: old, read: {connection: db, table: d}} | {input: rows, lookup: {from: old, match: k, missing: keep}}";

  @BeforeEach
  void prepare() {
    sql("CREATE TABLE d (k int)");
    box.write("in.csv", "k\n1\n");
  }

  private Sandbox.Outcome runSteps(String steps) {
    return run(START + ("| " + steps + " | count: n").replaceAll(" ?\\| ", "\n  - ") + "\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        LOAD + " | read: {file: in.csv} | " + OWN_SQL,
        LOAD + " | {input: rows, lookup: {from: table, match: k}}",
        LOAD + " | " + BY_STEP
      })
  void aLookupCannotMissWhatAnotherFlowWrites(String steps) {
    assertThat(
        runSteps(steps).failedWith(2),
        containsString("would not see what step \"write_2\" writes there"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lookup: {from: query, match: k}", OWN_SQL, BY_STEP})
  void aLookupCannotMissWhatAnotherInserts(String steps) {
    assertThat(
        runSteps("lookup: {from: table, match: k, missing: insert} | count: m | " + steps)
            .failedWith(2),
        containsString("looks it up too and would not see the new members"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        BY_STEP + " | " + LOAD,
        LOAD + " | lookup: {from: table, match: k, missing: keep}",
        "{name: known, lookup: {from: table, match: k, missing: redirect}} | "
            + OWN_SQL
            + " | count: m | {input: known.missing, "
            + LOAD
            + "}"
      })
  void aFlowMayLookUpItsOwnDestination(String steps) {
    runSteps(steps).succeeded();
    assertThat(sql("SELECT k FROM d"), is(List.of("1")));
  }
}
