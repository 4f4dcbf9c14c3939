package dev.keyway.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.jdbc.AnyDatabase;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples under {@code pipelines/}, each in a copy of its folder. */
class CollectionTest {
  @TempDir Path copy;
  @RegisterExtension final AnyDatabase any = new AnyDatabase();

  static Stream<String> examples() {
    return Stream.of(
        "late-arriving-members/pipeline.yaml",
        "late-arriving-members/by-procedure.yaml",
        "marker-and-repair/pipeline.yaml",
        "decode-codes/pipeline.yaml",
        "decode-codes/one-query.yaml",
        "match-and-no-match/pipeline.yaml",
        "range-lookup/pipeline.yaml",
        "range-lookup/own-sql.yaml",
        "mismatched-keys/pipeline.yaml",
        "customer-matching/pipeline.yaml",
        "excel-reference/pipeline.yaml",
        "insert-or-update/pipeline.yaml",
        "brokerage/pipeline.yaml");
  }

  @ParameterizedTest
  @MethodSource("examples")
  void runsWithNoSetUp(String example) throws IOException, SQLException {
    String url = "jdbc:h2:" + copy.resolve("work/warehouse") + ";DATABASE_TO_LOWER=TRUE";
    runTwice(example, new ScratchDatabase(url), List.of());
  }

  @ParameterizedTest
  @MethodSource("examples")
  void runsOnPostgres(String example) throws IOException, SQLException {
    ScratchDatabase database = Postgres.newDatabase();
    List<String> parameters = new ArrayList<>(List.of("url=" + database.url()));
    if (example.startsWith("decode-codes")) {
      parameters.add("registry_url=" + Postgres.newDatabase().url());
    }
    if (example.endsWith("by-procedure.yaml")) {
      parameters.add("procedure=" + copy.resolve("procedure-postgresql.sql"));
    }
    runTwice(example, database, parameters);
  }

  @Test
  void customerMatchingLeavesTheUndecidedOrdersForReview() throws IOException, SQLException {
    runsWithNoSetUp("customer-matching/pipeline.yaml");
    Sandbox box = new Sandbox(copy);
    box.run(
            """
            steps:
              - read: {file: work/review.xlsx}
              - filter: similarity > 0.5
              - select: [order_no, full_name]
              - write: {file: review.csv}
            """)
        .succeeded();
    assertThat(
        box.rows("review.csv"), is(List.of("506,Canal Works North", "506,Canal Works South")));
  }

  @ParameterizedTest
  @MethodSource("examples")
  @EnabledIfEnvironmentVariable(named = "KEYWAY_TEST_URL", matches = "jdbc:sqlserver:.+")
  void runsOnSqlServer(String example) throws IOException, SQLException {
    ScratchDatabase database = any.open();
    List<String> parameters =
        new ArrayList<>(
            List.of("url=" + database.url(), "setup=" + copy.resolve("setup-sqlserver.sql")));
    if (example.startsWith("decode-codes")) {
      parameters.addAll(
          List.of(
              "registry_url=" + database.url(),
              "setup_codes=" + copy.resolve("setup-codes-sqlserver.sql")));
    }
    if (example.endsWith("by-procedure.yaml")) {
      parameters.add("procedure=" + copy.resolve("procedure-sqlserver.sql"));
    }
    runTwice(example, database, parameters);
    database.run("DROP PROCEDURE IF EXISTS add_customer");
  }

  private void runTwice(String example, ScratchDatabase database, List<String> parameters)
      throws IOException, SQLException {
    Path pipeline = Path.of("pipelines", example);
    FileUtils.copyDirectory(
        pipeline.getParent().toFile(), copy.toFile(), file -> !file.getName().equals("work"));
    String[] options =
        parameters.stream().flatMap(parameter -> Stream.of("-p", parameter)).toArray(String[]::new);
    Collection<File> expectations =
        FileUtils.listFiles(copy.resolve("expected").toFile(), null, false);
    assertThat(expectations, not(empty()));
    Sandbox box = new Sandbox(copy);
    for (int run = 1; run <= 2; run++) {
      box.keyway("run", pipeline.getFileName().toString(), options).succeeded();
      for (File expectation : expectations) {
        String name = expectation.getName();
        String header = box.read("expected/" + name).lines().findFirst().orElseThrow();
        List<String> actual;
        if (Files.exists(box.path("work/" + name))) {
          assertThat(box.read("work/" + name), startsWith(header + "\n"));
          actual = box.rows("work/" + name);
        } else {
          actual = rows(database, "SELECT " + header + " FROM " + name.replace(".csv", ""));
        }
        assertThat(name + " after run " + run, actual, is(box.rows("expected/" + name)));
      }
    }
  }

  /** A query's rows as sorted CSV lines, spelled alike on every database. */
  private static List<String> rows(ScratchDatabase database, String query) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner(",");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(Objects.toString(result.getObject(i), ""));
        }
        rows.add(row.toString());
      }
      return rows.stream().sorted().toList();
    }
  }
}
