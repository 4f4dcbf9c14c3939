package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.H2Server;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.Sandbox.Outcome;
import dev.keyway.testing.ScratchDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedFlinkTest {
  private static final String PIPELINE =
      """
      references:
        colours: {file: colours.csv}
      steps:
        - read: {file: items.csv}
        - name: colour
          lookup: {from: colours, match: code, take: name}
        - lookup: {from: colours, match: code, take: {again: name}, strategy: cogroup}
        - write: {file: out.csv}
      """;

  private Sandbox box;

  @BeforeEach
  void setUp(@TempDir Path folder) {
    box = new Sandbox(folder).write("colours.csv", "code,name\nr,red\ng,green\n");
  }

  @Test
  void oneClusterServesEveryJobAndLeavesNoFile() {
    box.write("items.csv", "code\ng\nr\ng\n").write("once.yaml", PIPELINE);
    Outcome outcome =
        box.run(
            "run: [once.yaml, once.yaml]\n",
            "--runner",
            "flink",
            "--temp-dir",
            box.path("staging").toString());
    assertThat(outcome.succeeded().err(), is(""));
    assertThat(box.rows("out.csv"), is(List.of("g,green,green", "g,green,green", "r,red,red")));
    assertThat(List.of(box.path("staging").toFile().list()), is(List.of()));
  }

  /** H2 has no bulk path, so this goes through JdbcIO. */
  @Test
  void workersLoadAStagingTableThatNoRunLeavesBehind() throws Exception {
    try (H2Server server = new H2Server()) {
      ScratchDatabase database = server.newDatabase().run("CREATE TABLE t (code VARCHAR UNIQUE)");
      String pipeline =
          """
          connections: {db: {url: "%s"}}
          steps:
            - read: {file: colours.csv}
            - write: {connection: db, table: t, staging_table: true}
          """
              .formatted(database.url());
      assertThat(
          box.run(pipeline, "--runner", "flink").succeeded().out(),
          containsString("2 inserted, 2 staged by workers"));
      assertThat(
          box.run(pipeline, "--runner", "flink").failedWith(1), containsString("Unique index"));

      assertThat(database.rows("SELECT * FROM t ORDER BY code"), is(List.of("g", "r")));
      assertThat(
          database.rows(
              "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'KEYWAY_STAGE%'"),
          is(List.of()));
    }
  }

  @Test
  void aBadRowFailsAsOnTheDirectRunner() {
    box.write("items.csv", "code\ng\nb\n");
    assertThat(
        box.run(PIPELINE, "--runner", "flink").failedWith(1), is(box.run(PIPELINE).failedWith(1)));
  }

  @Test
  void aNearMissIsExplainedAsOnTheDirectRunner() {
    box.write("items.csv", "code\ng\nR\n");
    String message = box.run(PIPELINE, "--runner", "flink").failedWith(1);
    assertThat(message, containsString("ignore: case"));
    assertThat(message, is(box.run(PIPELINE).failedWith(1)));
  }

  /** Each file is a task, and so an element under the join's one key. */
  @Test
  void aKeyMayHaveMoreElementsThanACoGbkResultHolds() {
    int files = 10_010;
    IntStream.range(0, files).forEach(n -> box.write("in/" + n + ".csv", "code\ng\n"));
    box.run(
            """
    references:
      colours: {file: colours.csv}
    steps:
      - read: {file: in/*.csv}
      - lookup: {from: colours, match: code, take: name, strategy: cogroup}
      - aggregate: {by: name, compute: {n: COUNT(*)}}
      - write: {file: out.csv}
    """,
            "--runner",
            "flink")
        .succeeded();
    assertThat(box.rows("out.csv"), contains("green," + files));
  }

  @Test
  void aValueOfSeveralMegabytesCrossesTheShuffle() {
    String name = "n".repeat(12 << 20);
    box.write("colours.csv", "code,name\ng," + name + "\n").write("items.csv", "code\ng\n");
    box.run(PIPELINE, "--runner", "flink").succeeded();
    assertThat(box.rows("out.csv").equals(List.of("g," + name + "," + name)), is(true));
  }

  @Test
  void anyRunnerOnTheClassPathCanBeNamed() {
    box.write("items.csv", "code\ng\nr\n");
    box.run(PIPELINE, "--runner", "DirectRunner", "--beam", "enforceImmutability=false")
        .succeeded();
    assertThat(box.rows("out.csv"), contains("g,green,green", "r,red,red"));
    assertThat(
        box.run(PIPELINE, "--runner", "spark").failedWith(2),
        is(
            "--runner is \"spark\"; it must be direct, flink, or a Beam runner whose jars are all in the drivers folder"));
  }

  @Test
  void refusesOptionsThatWouldStartAnotherCluster() {
    assertThat(
        box.run(PIPELINE, "--runner", "flink", "--beam", "streaming=true").failedWith(2),
        is(
            "--beam streaming cannot be set on Flink; Keyway runs batch jobs, as --flink-master and --parallelism say"));
    assertThat(
        box.run(PIPELINE, "--flink-master", "127.0.0.1").failedWith(2),
        is("--flink-master is \"127.0.0.1\"; it must be HOST:PORT, such as localhost:8081"));
  }
}
