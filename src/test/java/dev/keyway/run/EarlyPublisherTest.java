package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.io.Drafts;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A load that is large enough for its first parts to go on while the job still runs. */
class EarlyPublisherTest {
  private static final int ROWS = 250_000;
  private static final String PIPELINE =
      """
      connections:
        dw:
          url: %s
      references:
        customers: {connection: dw, table: customer}
      steps:
        - name: sales
          read: {file: sales.csv, types: {id: int}}
        - write: {file: out/copy.csv}
        - lookup: {from: customers, match: code, take: customer_key, missing: insert}
        - write: {file: out/facts.csv}
        - write: {connection: dw, table: fact, mode: replace}
      """;

  private final String sales =
      IntStream.rangeClosed(1, ROWS)
          .mapToObj(id -> id + ",c" + id % 100 + "," + "x".repeat(100) + "\n")
          .collect(Collectors.joining("", "id,code,note\n", ""));
  private Sandbox box;
  private ScratchDatabase db;

  @BeforeEach
  void setUp(@TempDir Path folder) {
    box = new Sandbox(folder).write("out/copy.csv", "old");
    db =
        Postgres.newDatabase()
            .run(
                """
                CREATE TABLE customer (customer_key int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text);
                INSERT INTO customer (code) SELECT 'c' || n FROM generate_series(0, 97) n;
                CREATE TABLE fact (id int, customer_key int, note text);
                INSERT INTO fact VALUES (0, 1)
                """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "flink"})
  void everyRowArrivesOnceAndInOrder(String runner) {
    assertThat(box.path("out/copy.csv").toFile().setReadOnly(), is(true));
    box.write("sales.csv", sales).run(PIPELINE.formatted(db.url()), "--runner", runner).succeeded();
    assertThat(box.read("out/copy.csv").equals(sales), is(true));
    assertThat(box.rows("out/facts.csv").stream().distinct().count(), is((long) ROWS));
    assertThat(box.rows("out/facts.csv").size(), is(ROWS));
    assertThat(
        db.rows(
            "SELECT count(*), count(DISTINCT id) FILTER (WHERE code = 'c' || id % 100) FROM fact LEFT JOIN customer USING (customer_key)"),
        contains(ROWS + "," + ROWS));
    assertThat(
        "the table took more than one COPY",
        db.rows("SELECT count(DISTINCT cmin::text) > 1 FROM fact"),
        contains("t"));
  }

  @ParameterizedTest
  @CsvSource({
    "side-input, ALTER TABLE fact ADD n int GENERATED ALWAYS AS IDENTITY",
    "cogroup, ALTER TABLE fact ADD n int DEFAULT " + ROWS
  })
  void aTableWithAForeignKeyAndAnAuditRowIsLoadedEarlyToo(String strategy, String change) {
    db.run(
        "TRUNCATE fact; CREATE TABLE audit (n int); ALTER TABLE fact ADD FOREIGN KEY (customer_key) REFERENCES customer; "
            + change);
    String audit = "after: {connection: dw, sql: INSERT INTO audit SELECT count(*) FROM fact}\n";
    box.write("sales.csv", sales)
        .run(
            PIPELINE
                    .formatted(db.url())
                    .replace("missing: insert", "missing: insert, strategy: " + strategy)
                + audit)
        .succeeded();
    assertThat(db.rows("SELECT n FROM audit"), contains("" + ROWS));
    assertThat(
        db.rows("SELECT count(DISTINCT id), max(n), count(DISTINCT cmin::text) > 1 FROM fact"),
        contains(ROWS + "," + ROWS + ",t"));
  }

  @Test
  void theRowsOfOneLongQueryGoOnWhileItIsRead() {
    db.run(
        "TRUNCATE fact; ALTER TABLE fact DROP customer_key, ADD n int GENERATED ALWAYS AS IDENTITY");
    box.run(
            """
            connections: {dw: {url: "%s"}}
            steps:
              - read:
                  connection: dw
                  query: SELECT id, repeat('x', 200) AS note FROM generate_series(%d, 1, -1) id
              - write: {file: out/copy.csv}
              - write: {connection: dw, table: fact}
            """
                .formatted(db.url(), ROWS))
        .succeeded();
    String expected =
        IntStream.range(0, ROWS)
            .mapToObj(i -> ROWS - i + "," + "x".repeat(200) + "\n")
            .collect(Collectors.joining("", "id,note\n", ""));
    assertThat(box.read("out/copy.csv").equals(expected), is(true));
    assertThat(
        db.rows(
            "SELECT count(*), min(id + n), max(id + n), count(DISTINCT cmin::text) > 1 FROM fact"),
        contains("%d,%d,%d,t".formatted(ROWS, ROWS + 1, ROWS + 1)));
  }

  @Test
  void aGlobPassesOverAnotherRunsDraft() {
    box.write("out/copy.csv", "id\n1\n").write("out/" + Drafts.beside(Path.of("x")), "id\n2\n");
    box.run("steps: [{read: {file: out/*}}, {write: {file: all.csv}}]").succeeded();
    assertThat(box.rows("all.csv"), contains("1"));
  }

  @Test
  void aBadLastRowPublishesNothing() {
    assertThat(
        box.write("sales.csv", sales + "last,c1,x\n")
            .run(PIPELINE.formatted(db.url()))
            .failedWith(1),
        containsString("sales.csv, line 250002"));
    assertThat(List.of(box.path("out").toFile().list()), contains("copy.csv"));
    assertThat(box.read("out/copy.csv"), is("old"));
    assertThat(db.rows("SELECT id FROM fact"), contains("0"));
  }
}
