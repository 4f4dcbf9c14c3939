package dev.keyway.jdbc;

import dev.keyway.testing.ScratchDatabase;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds {@link AnyDatabase} to the conformance suite. */
@EnabledIfEnvironmentVariable(named = "KEYWAY_TEST_URL", matches = ".+")
class AnyDatabaseTest extends Conformance {
  @RegisterExtension final AnyDatabase any = new AnyDatabase();

  @Override
  ScratchDatabase newDatabase() {
    return any.open();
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
