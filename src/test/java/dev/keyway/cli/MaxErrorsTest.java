package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaxErrorsTest extends PipelineTestBase {
  private static final String CONVERT =
      """
      steps:
        - read: {file: in.csv}
        - name: typed
          convert: {n: int}
          errors: redirect
          max_errors: %s
        - write: {file: out.csv}
        - input: typed.errors
          count: bad
      """;

  @BeforeEach
  void writeTwoBadRowsOfFour() {
    box.write("in.csv", "n\n1\nx\ny\n4\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "50%"})
  void allowsAsManyAsTheLimitAndReportsIt(String limit) {
    String report = box.path("report.json").toString();
    assertThat(
        run(CONVERT.formatted(limit), "--report", report).succeeded().out(),
        containsString("2 to errors, max_errors " + limit));
    assertThat(box.rows("out.csv"), contains("1", "4"));
    assertThat(box.read("report.json"), containsString("\"max_errors\" : \"" + limit + "\""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "49.9%"})
  void publishesNothingAboveTheLimit(String limit) {
    assertThat(
        run(CONVERT.formatted(limit)).failedWith(1),
        containsString(
            "step \"typed\": 2 of 4 rows are bad, more than max_errors: " + limit + " allows"));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void countsAReadsBadLinesAmongItsRows() {
    String pipeline =
        """
        steps:
          - name: in
            read: {file: in.csv, types: {n: int}}
            errors: redirect
            max_errors: 49%
          - count: good
          - input: in.errors
            count: bad
        """;
    assertThat(run(pipeline).failedWith(1), containsString("2 of 4 rows are bad"));
  }

  @Test
  void refusesALimitThatMeansNothing() {
    assertThat(
        run(CONVERT.formatted("few")).failedWith(2),
        containsString("line 6, max_errors: \"few\" is neither a count"));
    assertThat(
        run(CONVERT.formatted("1").replace("redirect", "fail")).failedWith(2),
        containsString("max_errors needs errors: redirect"));
  }
}
