package dev.keyway.jdbc.write;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.jdbc.Catalog;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a write with {@code create} to a table that was missing. Its rows were staged as they
 * came, because another run may make the table first, with other types.
 */
public final class NewTable implements TableLoad {
  private final String written;
  private final TableName name;
  private final Schema columns;
  private final WritePlan.Planner planner;
  private final Schema input;
  private final StagedRows staged;
  private @Nullable TableLoad planned;

  /**
   * Starts to publish rows that were staged with the input's columns.
   *
   * @param written the table's name as the user wrote it
   */
  NewTable(
      String written,
      TableName name,
      Schema columns,
      WritePlan.Planner planner,
      Schema input,
      StagedRows staged) {
    this.written = written;
    this.name = name;
    this.columns = columns;
    this.planner = planner;
    this.input = input;
    this.staged = staged;
  }

  /** The input's columns, under the names that {@code columns} gives them. */
  public static Schema columns(TableSettings settings, Schema input) {
    Map<String, Integer> mapped = new LinkedHashMap<>();
    settings
        .columns()
        .forEach(
            (column, source) ->
                mapped.put(column, source == null ? -1 : input.require(source, "the input")));
    Schema columns = Schema.of();
    for (int i = 0; i < input.size(); i++) {
      if (!mapped.containsValue(i)) {
        columns = columns.with(input.field(i));
      }
      for (Map.Entry<String, Integer> column : mapped.entrySet()) {
        columns =
            column.getValue() == i
                ? columns.with(new Field(column.getKey(), input.type(i)))
                : columns;
      }
    }
    for (String column : mapped.keySet()) {
      columns = columns.indexOf(column) < 0 ? columns.with(new Field(column, Type.TEXT)) : columns;
    }
    for (String stamp :
        Stream.concat(settings.onInsert().keySet().stream(), settings.onUpdate().keySet().stream())
            .filter(name -> !name.equals(TableSettings.OTHER_COLUMNS))
            .toList()) {
      if (columns.indexOf(stamp) < 0) {
        throw KeywayException.invalid(
            "create cannot tell the type of %s, which only a stamp fills; derive that column, or create the table in before"
                .formatted(KeywayException.quote(stamp)));
      }
    }
    for (String key : settings.key()) {
      if (input.indexOf(key) < 0) {
        columns.require(key, "the input");
      }
    }
    return columns;
  }

  @Override
  public void prepare(Session session) throws SQLException {
    Catalog catalog = session.dialect().catalog(session);
    if (catalog.find(written) == null) {
      create(session, catalog);
    }
    Table table = catalog.describe(catalog.require(written, ""));
    planned = planner.plan(session, table).publication(staged, input);
    planned.prepare(session);
  }

  private void create(Session session, Catalog catalog) throws SQLException {
    Dialect dialect = session.dialect();
    StringJoiner sql = new StringJoiner(", ", "CREATE TABLE " + name.sql(dialect) + " (", ")");
    for (Field column : columns.fields()) {
      sql.add(dialect.quote(catalog.fold(column.name())) + " " + dialect.declare(column.type()));
    }
    try {
      session.execute(sql.toString());
    } catch (SQLException e) {
      // Where the lock needs the table, two runs can race to make it.
      if (dialect.has(DialectFeature.LOCKS_BY_NAME) || catalog.find(written) == null) {
        throw e;
      }
    }
  }

  @Override
  public boolean deletes() {
    return requireNonNull(planned).deletes();
  }

  @Override
  public void delete(Session session) throws SQLException {
    requireNonNull(planned).delete(session);
  }

  @Override
  public boolean mayDeleteLast() {
    return requireNonNull(planned).mayDeleteLast();
  }

  @Override
  public void load(Session session) throws SQLException {
    requireNonNull(planned).load(session);
  }

  @Override
  public Map<String, Long> counts() {
    return requireNonNull(planned).counts();
  }
}
