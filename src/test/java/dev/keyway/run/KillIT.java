package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills a loop and a {@code run} list at seeded random moments, and reruns them until they end. */
class KillIT {
  private static final int FILES = 14;
  private static final int ROWS = 40;
  private static final String COMMITTING =
      "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
  private static final String LOAD =
      """
      steps:
        - read: {file: "${file}"}
        - count: loaded
        - write: {connection: dw, table: fact}
        - write: {file: out/all.csv, mode: append}
      """;

  private final Random random = new Random(20_240_501);
  private final List<Launch> launches = new ArrayList<>();
  private Path folder;
  private Sandbox box;
  private ScratchDatabase db;
  private String connections;

  @BeforeEach
  void setUp(@TempDir Path temporary) throws IOException {
    folder = temporary.toRealPath();
    box = new Sandbox(folder);
    // A slow commit widens the moment at which the launcher does not know the outcome.
    db =
        Postgres.newDatabase()
            .run(
                """
                CREATE TABLE fact (id int);
                CREATE TABLE audit (loaded int);
                CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS
                  'BEGIN PERFORM pg_sleep(0.04); RETURN NULL; END';
                CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON fact INITIALLY DEFERRED FOR EACH ROW
                  WHEN (NEW.id %% %s = 0) EXECUTE FUNCTION slow();
                CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON audit INITIALLY DEFERRED FOR EACH ROW
                  EXECUTE FUNCTION slow()
                """
                    .formatted(ROWS));
    connections = "connections: {dw: {url: '" + db.url() + "'}}\n";
    for (int file = 0; file < FILES; file++) {
      box.write(name(file), "id\n" + String.join("\n", ids(file * ROWS, (file + 1) * ROWS)) + "\n");
    }
  }

  @AfterEach
  void tearDown() {
    launches.forEach(Launch::kill);
  }

  private static String name(int file) {
    return "in/" + (100 + file) + ".csv";
  }

  private static List<String> ids(int from, int to) {
    return IntStream.range(from, to).mapToObj(String::valueOf).toList();
  }

  private Launch start(String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Path.of("src/main/dist/jvm.options").toAbsolutePath(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, 0))
                    .map(entry -> new File(entry).getAbsolutePath())
                    .collect(Collectors.joining(File.pathSeparator)),
                "dev.keyway.cli.Keyway",
                "run",
                "pipeline.yaml",
                "--temp-dir=staging",
                "--state-dir=state"));
    command.addAll(List.of(options));
    launches.add(new Launch(folder, Map.of(), command));
    return launches.get(launches.size() - 1);
  }

  private int filesLoaded() {
    return db.rows("SELECT id FROM fact").size() / ROWS;
  }

  /** Each kill comes in a commit, in the renames and moves just after one, or in the next job. */
  private void killUntilNearlyDone(String... options) throws Exception {
    while (filesLoaded() < FILES - 3) {
      Launch launch = start(options);
      try (Connection connection = db.connect();
          Statement statement = connection.createStatement()) {
        launch.await(() -> statement.executeQuery(COMMITTING).next(), Duration.ofMillis(2));
      }
      Thread.sleep(random.nextInt(random.nextBoolean() ? 60 : 300));
      launch.kill();
    }
  }

  private void assertEveryRowIsThereOnce() {
    List<String> all = ids(0, FILES * ROWS);
    assertThat(db.rows("SELECT id FROM fact ORDER BY id"), is(all));
    assertThat(box.read("out/all.csv").lines().skip(1).toList(), is(all));
    assertThat(box.path("out").toFile().list(), is(new String[] {"all.csv"}));
  }

  @Test
  void aLoopLoadsEachFileOnce() throws Exception {
    box.write("pipeline.yaml", connections + "for_each: {file: in/*.csv, move_to: done}\n" + LOAD);
    killUntilNearlyDone();
    for (Launch overlapping : List.of(start(), start())) {
      overlapping.outcome().succeeded();
    }
    assertEveryRowIsThereOnce();
    assertThat(box.path("in").toFile().list().length, is(0));
    assertThat(box.path("done").toFile().list().length, is(FILES));
  }

  @Test
  void aListResumesWhereItWasKilled() throws Exception {
    box.write("load.yaml", connections + "params: {file: }\n" + LOAD);
    StringBuilder list = new StringBuilder(connections + "run:\n");
    for (int file = 0; file < FILES; file++) {
      list.append("  - {file: load.yaml, params: {file: " + name(file) + "}}\n");
      list.append(
          file % 4 == 0 ? "  - {connection: dw, sql: 'INSERT INTO audit VALUES (:loaded)'}\n" : "");
    }
    // No run can finish before it is killed.
    box.write("pipeline.yaml", list + "  - {wait_for: end.flag}\n");
    killUntilNearlyDone("--resume");
    box.write("end.flag", "");
    assertThat(start().outcome().failedWith(2), containsString("--resume"));
    start("--resume").outcome().succeeded();
    assertEveryRowIsThereOnce();
    assertThat(
        db.rows("SELECT loaded FROM audit"), is(Collections.nCopies(4, String.valueOf(ROWS))));
  }
}
