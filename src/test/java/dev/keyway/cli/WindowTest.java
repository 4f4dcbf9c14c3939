package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTest extends PipelineTestBase {
  private static final String READ =
      "steps:\n  - read: {file: in.csv, types: {day: int, amount: int}}\n";

  @BeforeEach
  void writeAccounts() {
    box.write(
        "in.csv", "acct,day,amount,branch\nb,2,5,\na,3,-4,\na,1,10,North\nb,1,1,East\na,2,7,\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "flink"})
  void severalWindowsShareOneStep(String runner) {
    run(
            READ
                + """
          - derive:
              line: ROW_NUMBER() OVER ()
              share: 100 * SUM(amount) OVER (PARTITION BY acct ORDER BY day) / SUM(ABS(amount)) OVER (PARTITION BY acct)
              branch: LAST_VALUE(branch) IGNORE NULLS OVER (PARTITION BY acct ORDER BY day)
              plain: -amount
          - write: {file: out.csv}
        """,
            "--runner",
            runner)
        .succeeded();
    assertThat(
        box.read("out.csv"),
        is(
            """
        acct,day,amount,branch,line,share,plain
        b,2,5,East,1,100,-5
        a,3,-4,North,2,61,4
        a,1,10,North,3,47,-10
        b,1,1,East,4,16,-1
        a,2,7,North,5,80,-7
        """));
  }

  @Test
  void redirectsRowsThatFailBeforeAndAfterTheWindow() {
    run(READ
            + """
          - name: sums
            errors: redirect
            derive:
              x: SUM(70 / (amount - 5)) OVER (ORDER BY day) / (amount - 7)
          - select: [amount, x]
          - write: {file: out.csv}
          - input: sums.errors
            write: {file: bad.csv}
        """)
        .succeeded();
    assertThat(box.rows("out.csv"), contains("-4,-2", "1,0", "10,-1"));
    assertThat(
        box.rows("bad.csv"),
        contains(
            startsWith("a,2,7,,\"column \"\"x\"\": cannot compute 32 / 0"),
            startsWith("b,2,5,,\"column")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ROW_NUMBER()                                                 | ROW_NUMBER needs OVER
      SUM(amount)                                                  | SUM works on many rows, so it needs OVER (...), or belongs in an aggregate step
      ABS(amount) OVER ()                                          | OVER must follow an aggregate function, or one of CUME_DIST,
      SUM(RANK() OVER ()) OVER ()                                  | character 5: a window function belongs in a derive step, outside any
      RANK() OVER (ORDER BY RANK() OVER ())                        | a window cannot hold another
      RANK() OVER w                                                | expected ( but found "w"
      RANK() OVER (ORDER BY day                                    | expected PARTITION BY, ORDER BY, ROWS or RANGE, in that order, or ) but found the end
      RANK() OVER (ORDER BY dya)                                   | character 23: no column "dya". Did you mean "day"?
      RANK(day) OVER ()                                            | RANK takes (), not 1 argument
      LAG(day, amount) OVER ()                                     | the offset must be a whole number of at least 0, as a literal or a parameter
      LAG(day) IGNORE NULLS                                        | IGNORE NULLS belongs between a window function and its OVER
      COUNT(DISTINCT day) OVER ()                                  | a window does not take DISTINCT
      SUM(day) OVER (ROWS BETWEEN CURRENT ROW AND 1 PRECEDING)     | this frame starts after it ends
      SUM(day) OVER (RANGE 1 PRECEDING)                            | RANGE with an offset needs exactly one value in ORDER BY
      SUM(day) OVER (ORDER BY acct RANGE 1 PRECEDING)              | needs a number, a date or a timestamp in ORDER BY, but "acct" is text
      SUM(day) OVER (ORDER BY day RANGE -1 PRECEDING)              | must be a number or an INTERVAL that is not negative
      """)
  void refuses(String sql, String message) {

    assertThat(
        run(READ + "  - derive:\n      x: " + sql + "\n  - count: n\n").failedWith(2),
        containsString(message));
  }

  @Test
  void limitsTheWindowsOfAStep() {
    String sums =
        IntStream.rangeClosed(0, 32)
            .mapToObj(n -> "RANK() OVER (ORDER BY day + " + n + ")")
            .collect(Collectors.joining(" + "));
    assertThat(
        run(READ + "  - derive:\n      x: " + sums + "\n  - count: n\n").failedWith(2),
        containsString("one step may have 32 different windows"));
  }

  @Test
  void limitsTheTextOfAFrame() {
    assertThat(
        run(READ
                + "  - derive:\n      x: STRING_AGG(REPEAT(acct, 300000), '') OVER ()\n  - count: n\n")
            .failedWith(1),
        containsString("STRING_AGG over a window makes more than 1 MB of text for one row"));
  }
}
