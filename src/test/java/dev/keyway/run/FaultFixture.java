package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A load of 30,000 sales into PostgreSQL, half of whose 100 customers are new, with gates at which
 * a test can hold it.
 */
abstract class FaultFixture {
  static final String PASSWORD = "Tr0ub4dor-and-3";
  static final Map<String, String> ENVIRONMENT =
      Map.of("DW_PASSWORD", PASSWORD, "KEYWAY_JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1");
  static final String PIPELINE =
      """
      params:
        mode: append
      connections:
        dw:
          url: %s
          password: ${env.DW_PASSWORD}
      references:
        customers: {connection: dw, table: customer}
      steps:
        - name: sales
          read: {connection: dw, table: sale}
        - name: customer
          lookup: {from: customers, match: code, take: customer_key, missing: insert}
        - name: facts
          write: {connection: dw, table: fact, mode: "${mode}"}
        - write: {file: out/facts.csv}
      """;

  /** Where a load waits while the gate is shut. */
  enum Gate {
    READING("SELECT pg_advisory_xact_lock(1)"),
    TABLE_LOCK("LOCK TABLE fact IN EXCLUSIVE MODE"),
    LOADING("SELECT pg_advisory_xact_lock(2)"),
    COMMIT("SELECT pg_advisory_xact_lock(3)");

    final String shutting;

    Gate(String shutting) {
      this.shutting = shutting;
    }
  }

  static final String WAITERS =
      " FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

  Path folder;
  Sandbox box;
  ScratchDatabase db;
  private Connection keeper;
  private final List<Launch> launches = new ArrayList<>();

  @BeforeEach
  void setUp(@TempDir Path temporary) throws IOException, SQLException {
    folder = temporary.toRealPath();
    Files.createDirectory(folder.resolve("staging"));
    db =
        Postgres.newDatabase()
            .run(
                """
                CREATE FUNCTION pass(gate int) RETURNS boolean LANGUAGE plpgsql
                  AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(gate); RETURN true; END';
                CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
                  AS 'BEGIN PERFORM pass(TG_ARGV[0]::int); RETURN NEW; END';
                CREATE VIEW sale AS SELECT id, 'c' || id % 100 AS code FROM generate_series(1, 30000) id
                  WHERE CASE WHEN id = 25000 AND current_query() NOT LIKE 'SELECT COUNT%' -- not while planning
                    THEN pass(1) ELSE true END;
                CREATE TABLE customer (customer_key int GENERATED ALWAYS AS IDENTITY, code text);
                INSERT INTO customer (code) SELECT 'c' || n FROM generate_series(0, 49) n;
                CREATE TABLE fact (id int, customer_key int);
                INSERT INTO fact VALUES (0, 1);
                CREATE TRIGGER loading BEFORE INSERT ON fact
                  FOR EACH ROW WHEN (NEW.id = 25000) EXECUTE FUNCTION hold(2);
                CREATE CONSTRAINT TRIGGER committing AFTER INSERT ON fact INITIALLY DEFERRED
                  FOR EACH ROW WHEN (NEW.id = 25000) EXECUTE FUNCTION hold(3)
                """);
    box = new Sandbox(folder).write("pipeline.yaml", PIPELINE.formatted(db.url()));
    keeper = db.connect();
    keeper.setAutoCommit(false);
  }

  @AfterEach
  void tearDown() throws SQLException {
    launches.forEach(Launch::kill);
    if (keeper != null) {
      keeper.close();
    }
  }

  void shut(Gate gate) throws SQLException {
    try (Statement statement = keeper.createStatement()) {
      statement.execute(gate.shutting);
    }
  }

  void openGates() throws SQLException {
    keeper.rollback();
  }

  /** How many connections wait at a gate. That of a killed process waits until it opens. */
  int waiters() {
    return db.rows("SELECT pid" + WAITERS).size();
  }

  String tempDir() {
    return "staging";
  }

  Map<String, String> environment() {
    return ENVIRONMENT;
  }

  /** Starts some words, followed by the arguments that run the pipeline. */
  Launch launch(List<String> program, String... options) throws IOException {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of("run", "pipeline.yaml", "--temp-dir", tempDir()));
    command.addAll(List.of(options));
    Launch launch = new Launch(folder, environment(), command);
    launches.add(launch);
    return launch;
  }

  Launch start(String... options) throws IOException {
    return launch(List.of("bash", Launch.KEYWAY), options);
  }

  /** Starts a run, and returns once it waits at a gate. */
  Launch startUntil(Gate gate, String... options) throws Exception {
    shut(gate);
    int before = waiters();
    Launch launch = start(options);
    launch.await(() -> waiters() > before);
    return launch;
  }

  /**
   * Starts a run that has a folder to itself: an empty disk of 256 KB that no other process sees.
   */
  Launch startWithOwnDisk(String at, String first, String... options) throws IOException {
    String script =
        "mount -t tmpfs -o size=256k none " + at + " && " + first + " && exec bash \"$@\"";
    return launch(
        List.of("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", Launch.KEYWAY),
        options);
  }

  List<String> list(String name) {
    return List.of(Objects.requireNonNullElse(box.path(name).toFile().list(), new String[0]));
  }

  /**
   * Asserts that the table has the rows from {@code first} on once each, with their customers'
   * keys.
   */
  void assertLoadedFrom(int first) {
    assertThat(
        db.rows("SELECT id, code FROM fact LEFT JOIN customer USING (customer_key) ORDER BY id")
            .equals(
                IntStream.rangeClosed(first, 30_000).mapToObj(id -> id + ",c" + id % 100).toList()),
        is(true));
    assertThat(
        db.rows("SELECT count(*), count(DISTINCT code) FROM customer"), is(List.of("100,100")));
    List<String> facts =
        db.rows(
            "SELECT id, code, customer_key FROM fact JOIN customer USING (customer_key) WHERE id > 0");
    assertThat(box.rows("out/facts.csv").equals(facts.stream().sorted().toList()), is(true));
    assertThat(list("out"), is(List.of("facts.csv")));
    assertThat(list("staging"), is(List.of()));
  }

  /** Asserts that the destinations are as they were, and that nothing is left lying about. */
  void assertUntouched() {
    assertThat(db.rows("SELECT * FROM fact"), is(List.of("0,1")));
    assertThat(list("out"), is(List.of()));
    assertThat(list("staging"), is(List.of()));
  }
}
