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

  /**
   * In name order, which has the suite's views before their tables, and children before parents.
   */
  private static List<String> drops(ScratchDatabase database) {
    return database
        .database()
        .run(
            "list tables",
            session -> {
              Catalog catalog = session.dialect().catalog(session);
              List<String> drops = new ArrayList<>();
              for (TableName table :
                  catalog.tables("", catalog.currentSchema()).stream()
                      .sorted(Comparator.comparing(TableName::name))
                      .toList()) {
                drops.add(
                    (catalog.isView(table) ? "DROP VIEW " : "DROP TABLE ")
                        + table.sql(session.dialect()));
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
