package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AssertAndSetTest extends PipelineTestBase {
  @Test
  void aFailedAssertionNamesItsRowAndPublishesNothing() {
    box.write("in.csv", "qty,most\n1,2\n3,2\n");
    String message =
        run("""
        steps:
          - read: {file: in.csv, types: {qty: int}}
          - write: {file: out.csv}
          - assert: {it is positive: qty > 0, it fits: qty <= most}
        """)
            .failedWith(1);
    assertThat(
        message,
        is(
            "pipeline.yaml, line 4, step \"assert_3\": in.csv, line 3: the assertion \"it fits\" does not hold for qty = \"3\", most = \"2\""));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void nullFailsAnAssertionToo() {
    box.write("in.csv", "id,qty\na,1\nb,\nc,-1\n");
    run("""
        steps:
          - read: {file: in.csv}
          - name: positive
            assert: [id IS NOT NULL, qty > 0]
            errors: redirect
          - write: {file: out.csv}
          - input: positive.errors
            write: {file: bad.csv}
        """)
        .succeeded();
    assertThat(box.rows("out.csv"), contains("a,1"));
    assertThat(
        box.rows("bad.csv"),
        contains(endsWith("does not hold for qty = NULL\""), startsWith("c,-1,")));
  }

  @Test
  void setGivesVariablesTheirValuesAndTypes() {
    box.write(
        "in.csv",
        "day,total,note,at,raw,none\n2024-05-01,1.50,\" a,\"\"b\"\" \",2024-05-01T10:00:00.123456Z,01ff,\n");
    sql(
        "CREATE TABLE log (d date, total varchar, note varchar, at timestamp(6) with time zone, raw varchar, n int)");
    run("""
        steps:
          - read: {file: in.csv, types: {day: date, total: decimal, at: timestamptz, raw: bytes, none: int}}
          - set: {batch_day: day, total: total, note: note, at: at, raw: raw, none: none}
        after:
          - {connection: db, sql: "INSERT INTO log VALUES (:batch_day, :total, :note, :at, RAWTOHEX(CAST(:raw AS varbinary)), :none)"}
        """)
        .succeeded();
    assertThat(
        sql("SELECT * FROM log"),
        contains("2024-05-01,1.50, a,\"b\" ,2024-05-01 10:00:00.123456+00,01ff,"));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void setNeedsExactlyOneRow(int rows) {
    box.write("in.csv", "n\n" + "1\n".repeat(rows));
    assertThat(
        run("steps: [read: {file: in.csv}, set: {n: n}, write: {file: out.csv}]\n").failedWith(1),
        containsString("set needs exactly one row, but its input has " + rows));
    assertThat(Files.exists(box.path("out.csv")), is(false));
  }

  @Test
  void twoStepsCannotSetOneVariable() {
    box.write("in.csv", "n\n1\n");
    assertThat(
        run("steps: [read: {file: in.csv}, count: n, set: {N: n}]\n").failedWith(2),
        containsString("another count sets N too"));
  }
}
