package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.keyway.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shuffles with more buckets than keys, whose parcels travel in lists. */
class ManyBucketsTest {
  private static final int SHORT_ROWS = 30;
  private static final int ROWS = 4_000;
  private static final int CODES = 500;
  private static final String PIPELINE =
      """
      connections:
        db: {url: "jdbc:h2:%s"}
      before:
        - connection: db
          sql: CREATE TABLE member (id int GENERATED ALWAYS AS IDENTITY, code varchar(9))
      references:
        members: {connection: db, table: member}
        notes: {file: rows.csv}
      steps:
        - read: {file: rows.csv}
        - lookup: {from: members, match: code, take: id, missing: insert, max_missing: %s}
        - lookup: {from: notes, match: code, take: {first: note}, multiple: first, strategy: cogroup}
        - aggregate: {by: id, compute: {copies: COUNT(*), firsts: COUNT(first)}}
        - aggregate: {by: copies, compute: {members: COUNT(*), firsts: SUM(firsts)}}
        - write: {file: out.csv}
      """;

  private Sandbox box;

  /** The first rows are so short that the file passes for millions of rows. */
  @BeforeEach
  void setUp(@TempDir Path folder) {
    String rows =
        IntStream.range(0, ROWS)
            .mapToObj(row -> row % CODES + "," + "x".repeat(row < SHORT_ROWS ? 0 : 9_000) + "\n")
            .collect(Collectors.joining("", "code,note\n", ""));
    box = new Sandbox(folder).write("rows.csv", rows);
  }

  /** A runner that is named in full counts as a cluster, whose results travel through Beam. */
  @ParameterizedTest
  @ValueSource(strings = {"direct", "flink", "DirectRunner"})
  void everyRowMeetsItsMemberItsReferenceRowAndItsGroup(String runner) throws IOException {
    String pipeline = PIPELINE.formatted(box.path("db"), ROWS);
    String report = box.path("report.json").toString();
    box.run(pipeline, "--runner", runner, "--parallelism", "1", "--report", report).succeeded();
    // Each reference stands before its lookup, and there are no members yet.
    assertThat(
        new ObjectMapper()
            .readTree(box.read("report.json"))
            .get("steps")
            .findValuesAsText("rows_out"),
        contains(Stream.of(ROWS, 0, ROWS, ROWS, ROWS, CODES, 1, 1).map(String::valueOf).toArray()));
    int copies = ROWS / CODES;
    assertThat(
        box.rows("out.csv"), contains(copies + "," + CODES + "," + (CODES - SHORT_ROWS) * copies));
  }

  @Test
  void theLimitOnMissesCountsEachRowOnce() {
    assertThat(
        box.run(PIPELINE.formatted(box.path("db"), ROWS - 1), "--parallelism", "1").failedWith(1),
        containsString("4000 of 4000"));
  }
}
