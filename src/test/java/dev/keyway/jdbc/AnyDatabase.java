package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;

import dev.keyway.jdbc.sql.TableName;
import dev.keyway.testing.ScratchDatabase;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The database at KEYWAY_TEST_URL. Its schema must start empty, because every table and view in it
 * is dropped after each test.
 */
public final class AnyDatabase implements AfterEachCallback {
  private @Nullable ScratchDatabase opened;

  public ScratchDatabase open() {
    ScratchDatabase database = new ScratchDatabase(System.getenv("KEYWAY_TEST_URL"));
    assertThat("the tables at KEYWAY_TEST_URL", drops(database), hasSize(0));
    opened = database;
    return database;
  }

  /** Views come first, and tables before those that they refer to. */
  private static List<String> drops(ScratchDatabase database) {
    return database
        .database()
        .run(
            "list tables",
            session -> {
              Catalog catalog = session.dialect().catalog(session);
              List<String> drops = new ArrayList<>();
              List<TableName> referred = new ArrayList<>();
              List<TableName> tables = catalog.tables("", catalog.currentSchema());
              for (TableName table : tables) {
                referred.addAll(catalog.parents(table));
              }
              for (TableName table :
                  tables.stream()
                      .sorted(Comparator.comparing(table -> table.isAmong(referred)))
                      .toList()) {
                boolean isView = catalog.isView(table);
                drops.add(
                    isView ? 0 : drops.size(),
                    (isView ? "DROP VIEW " : "DROP TABLE ") + table.sql(session.dialect()));
              }
              return drops;
            });
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (opened != null) {
      opened.run(drops(opened).toArray(String[]::new));
    }
  }
}
