package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.io.Part;
import dev.keyway.jdbc.write.EarlyLoad;
import dev.keyway.jdbc.write.TableWrite;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checking each foreign key once takes and refuses the same rows as PostgreSQL's triggers do. */
@Timeout(120)
class ForeignKeyCheckTest extends DatabaseFixture {
  private static final int ROWS = 12_000;
  private static final String ROLES = "SELECT role, count(*) FROM fact GROUP BY 1";

  /** Each fact notes whether triggers were on as it was loaded. */
  @Override
  ScratchDatabase newDatabase() {
    return Postgres.newDatabase()
        .run(
            """
            CREATE TABLE "odd ? name" ("the key" smallint PRIMARY KEY);
            CREATE TABLE customer (id bigint PRIMARY KEY, name text, k int);
            INSERT INTO "odd ? name" SELECT generate_series(-5, 5);
            INSERT INTO customer SELECT 5000000000 + generate_series(0, 99);
            CREATE TABLE fact (n int, note text, shop int REFERENCES "odd ? name", customer bigint REFERENCES customer,
              role text DEFAULT current_setting('session_replication_role'))""");
  }

  /** Some rows whose keys exist or are NULL, and a last one. */
  private static Input facts(String last) {
    return input(
        "n|note|shop|customer",
        numbered(
            ROWS,
            n ->
                n == ROWS - 1
                    ? last
                    : "%d|%s|%s|%d"
                        .formatted(
                            n,
                            n % 3 == 0 ? "null" : "x".repeat(n % 50),
                            n % 7 == 0 ? "null" : n % 11 - 5,
                            5_000_000_000L + n % 99)));
  }

  private static Input facts() {
    return facts("0|last|0|5000000099");
  }

  @Test
  void rowsWhoseKeysExistLoadWithoutTriggers() {
    write(append("fact"), facts());
    assertThat(scratch.rows(ROLES), contains("replica," + ROWS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0|last|6|5000000000", "0|last|0|705032704", "0|last|65536|5000000000"})
  void aMissingKeyIsReportedByTheDatabase(String last) {
    assertThat(
        failed(() -> write(append("fact"), facts(last))),
        containsString("violates foreign key constraint"));
    assertThat(scratch.rows("SELECT count(*) FROM fact"), contains("0"));
  }

  @Test
  void anUpsertsNewRowsLoadWithoutTriggersToo() {
    write(upsert("fact", "n"), facts("-1|last|0|5000000099"));
    assertThat(scratch.rows(ROLES), contains("replica," + ROWS));
  }

  @Test
  void theNextWriteIsCheckedAgain() {
    scratch.run("CREATE TABLE later (customer bigint REFERENCES customer)");
    assertThat(
        failed(
            () ->
                publish(
                    stage("a", plan(append("fact"), facts()), facts()),
                    stage("b", plan(append("later"), input("customer")), input("customer", "1")))),
        containsString("violates foreign key constraint"));
  }

  @Test
  void parentsStayUntilTheCommit() throws SQLException {
    TableWrite write = plan(append("fact"), facts());
    List<Part> parts = stage("fact", write, facts()).rows().parts();
    try (EarlyLoad early = Objects.requireNonNull(write.early());
        Connection other = scratch.connect();
        Statement statement = other.createStatement()) {
      early.load(parts);
      statement.execute("SET lock_timeout = 200; UPDATE customer SET name = 'may change'");
      SQLException refused =
          assertThrows(
              SQLException.class,
              () -> statement.execute("DELETE FROM customer WHERE id = 5000000099"));
      assertThat(refused.getSQLState(), is("55P03"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';"
            + "CREATE TRIGGER t AFTER INSERT ON fact FOR EACH ROW EXECUTE FUNCTION f()",
        "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'; ALTER TABLE fact ADD d int DEFAULT f()",
        "ALTER TABLE fact ADD unloaded bigint DEFAULT 5000000000 REFERENCES customer",
        "ALTER TABLE fact ADD UNIQUE (n, note) DEFERRABLE",
        "ALTER TABLE customer ENABLE ROW LEVEL SECURITY",
        "CREATE TABLE pair AS SELECT s, id FROM generate_series(-5, 5) s, customer;"
            + "ALTER TABLE pair ADD PRIMARY KEY (s, id); ALTER TABLE fact ADD FOREIGN KEY (shop, customer) REFERENCES pair",
        "ALTER TABLE fact ADD id serial UNIQUE; ALTER SEQUENCE fact_id_seq MINVALUE 0 RESTART 0;"
            + "ALTER TABLE fact ADD FOREIGN KEY (n) REFERENCES fact (id)"
      })
  void triggersStayOnWhereTheyMayDoMore(String change) {
    scratch.run(change);
    write(append("fact"), facts());
    assertThat(scratch.rows(ROLES), contains("origin," + ROWS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GRANT SET ON PARAMETER session_replication_role TO %s"})
  void anotherUserNeedsTheRightToTurnTriggersOff(String grant) {
    String role = "loader_" + System.nanoTime();
    scratch.run(
        "CREATE ROLE %1$s LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO %1$s;".formatted(role)
            + grant.formatted(role));
    db = new ScratchDatabase(scratch.url().replace("=postgres", "=" + role)).database();
    write(append("fact"), facts());
    assertThat(scratch.rows(ROLES), contains((grant.isEmpty() ? "origin," : "replica,") + ROWS));
  }
}
