package dev.keyway.jdbc;

import dev.keyway.testing.ScratchDatabase;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds {@link AnyDatabase} to the rules of histories. */
@EnabledIfEnvironmentVariable(named = "KEYWAY_TEST_URL", matches = ".+")
class AnyDatabaseHistoryTest extends HistoryRules {
  @RegisterExtension final AnyDatabase any = new AnyDatabase();

  @Override
  ScratchDatabase newDatabase() {
    return any.open();
  }
}
