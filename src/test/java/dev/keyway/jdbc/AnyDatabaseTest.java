package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;

import dev.keyway.jdbc.sql.TableName;
import dev.keyway.testing.ScratchDatabase;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * Holds the database at KEYWAY_TEST_URL to the conformance suite. Its schema must start empty,
 * because every table in it is dropped after each test.
 */
@EnabledIfEnvironmentVariable(named = "KEYWAY_TEST_URL", matches = ".+")
class AnyDatabaseTest extends Conformance {
  private boolean startedEmpty;

  @Override
  ScratchDatabase newDatabase() {
    ScratchDatabase database = new ScratchDatabase(System.getenv("KEYWAY_TEST_URL"));
    assertThat("the tables at KEYWAY_TEST_URL", tables(database.database()), hasSize(0));
    startedEmpty = true;
    return database;
  }

  private static List<TableName> tables(Database database) {
    return database.run(
        "list tables",
        session -> {
          Catalog catalog = session.dialect().catalog(session);
          return catalog.tables("", catalog.currentSchema());
        });
  }

  /** In name order, which has the suite's child before its parent. */
  @AfterEach
  void dropTables() {
    if (startedEmpty) {
      tables(db).stream()
          .sorted(Comparator.comparing(TableName::name))
          .forEach(table -> scratch.run("DROP TABLE " + table.sql(db.dialect())));
    }
  }

  @Override
  String identity() {
    return switch (scratch.url().split(":")[1]) {
      case "sqlserver" -> "INT IDENTITY PRIMARY KEY";
      case "mariadb", "mysql" -> "INT AUTO_INCREMENT PRIMARY KEY";
      case "sqlite" -> "INTEGER PRIMARY KEY";
      default -> super.identity();
    };
  }

  @Override
  String text(int length) {
    return switch (scratch.url().split(":")[1]) {
      case "sqlserver" -> "NVARCHAR(" + length + ")";
      case "oracle" -> "VARCHAR2(" + length + " CHAR)";
      case "db2" -> "VARCHAR(" + length + " CODEUNITS32)";
      default -> super.text(length);
    };
  }
}
