package dev.keyway.jdbc;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.jdbc.sql.DialectFeature;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds and describes tables, by default through JDBC's metadata. */
public class Catalog {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final int COLUMN_NAME = 4;
  private static final int COLUMN_DEFAULT = 13;
  private static final int IS_NULLABLE = 18;
  private static final int IS_AUTOINCREMENT = 23;
  private static final int IS_GENERATED = 24;

  public final Session session;

  public Catalog(Session session) {
    this.session = session;
  }

  /** The table that a user means, whatever the case. Throws {@code invalid} if there is none. */
  public final TableName require(String written, String advice) throws SQLException {
    TableName found = find(written);
    if (found == null) {
      TableName wanted = place(written);
      throw KeywayException.invalid(
          "no table %s on %s. %s%s"
              .formatted(
                  KeywayException.quote(written),
                  session.database(),
                  Names.suggest(wanted.name(), names(visible(written, wanted))),
                  advice));
    }
    return found;
  }

  /** The table that a user means, or null. */
  public final @Nullable TableName find(String written) throws SQLException {
    List<TableName.Part> parts = TableName.parse(written);
    List<TableName> tables = visible(written, place(written));
    int position = Names.indexOf(parts.get(parts.size() - 1).text(), names(tables));
    return position < 0 ? null : tables.get(position);
  }

  private List<TableName> visible(String written, TableName place) throws SQLException {
    return TableName.parse(written).size() == 1
        ? unqualified(place)
        : tables(place.catalog(), place.schema());
  }

  private static List<String> names(List<TableName> tables) {
    return tables.stream().map(TableName::name).toList();
  }

  /** The name that a new table would get. Its schema must exist. */
  public final TableName place(String written) throws SQLException {
    List<TableName.Part> parts = TableName.parse(written);
    TableName.Part last = parts.get(parts.size() - 1);
    String name = last.quoted() ? last.text() : fold(last.text());
    if (parts.size() == 1) {
      return new TableName("", currentSchema(), name);
    }
    String catalog = parts.size() == 3 ? parts.get(0).text() : "";
    if (catalog.equalsIgnoreCase(session.connection().getCatalog())) {
      catalog = "";
    }
    String schema = parts.get(parts.size() - 2).text();
    List<String> schemas = schemas(catalog);
    int position = Names.indexOf(schema, schemas);
    if (position < 0) {
      throw KeywayException.invalid(
          "no schema %s on %s. %s"
              .formatted(
                  KeywayException.quote(catalog.isEmpty() ? schema : catalog + "." + schema),
                  session.database(),
                  Names.suggest(schema, schemas)));
    }
    return new TableName(catalog, schemas.get(position), name);
  }

  /** A new name in the case that lets SQL use it without quotes, if it can. */
  public final String fold(String name) throws SQLException {
    if (!PLAIN_NAME.matcher(name).matches()) {
      return name;
    }
    if (metadata().storesUpperCaseIdentifiers()) {
      return name.toUpperCase(Locale.ROOT);
    }
    return metadata().storesLowerCaseIdentifiers() ? name.toLowerCase(Locale.ROOT) : name;
  }

  /** Equal for all connections to one database. Holds no secret. */
  public String server() throws SQLException {
    return Database.digest(session.dialect().identify(session));
  }

  public String currentSchema() throws SQLException {
    Connection connection = session.connection();
    return Objects.requireNonNullElse(
        usesCatalogs() ? connection.getCatalog() : connection.getSchema(), "");
  }

  public List<String> schemas(String catalog) throws SQLException {
    ResultSet schemas =
        usesCatalogs()
            ? metadata().getCatalogs()
            : catalog.isEmpty() ? metadata().getSchemas() : metadata().getSchemas(catalog, null);
    return Session.texts(schemas, 1).stream().map(row -> row.get(0)).distinct().toList();
  }

  /** The tables that a name without a schema can mean. */
  public List<TableName> unqualified(TableName place) throws SQLException {
    return tables("", place.schema());
  }

  public List<TableName> tables(String catalog, String schema) throws SQLException {
    TableName place = new TableName(catalog, schema, "");
    return Session.texts(
            metadata().getTables(catalogOf(place), schemaOf(place), "%", null), 2, 3, 4)
        .stream()
        .filter(
            row ->
                isIn(row.get(0), place)
                    && !row.get(2).matches(".*(TEMPORARY|INDEX|SEQUENCE|SYSTEM).*"))
        .map(row -> new TableName(catalog, schema, row.get(1)))
        .toList();
  }

  /** JDBC takes names as patterns, in which an underscore matches anything. */
  private boolean isIn(String schema, TableName table) {
    return schemaOf(table) == null || schema.equals(table.schema());
  }

  public Table describe(TableName table) throws SQLException {
    Map<String, List<String>> facts = new HashMap<>();
    ResultSet described =
        metadata().getColumns(catalogOf(table), schemaOf(table), table.name(), "%");
    for (List<String> row :
        Session.texts(
            described,
            2,
            3,
            COLUMN_NAME,
            COLUMN_DEFAULT,
            IS_NULLABLE,
            IS_AUTOINCREMENT,
            IS_GENERATED)) {
      if (isIn(row.get(0), table) && row.get(1).equals(table.name())) {
        facts.put(row.get(2), row.subList(3, row.size()));
      }
    }
    List<SqlColumn> columns = new ArrayList<>();
    for (SqlColumn column :
        session
            .dialect()
            .describe(session, Sql.of("SELECT * FROM ", table.sql(session.dialect())))) {
      List<String> fact = facts.getOrDefault(column.name(), List.of("", "", "", ""));
      columns.add(
          new SqlColumn(
              column.name(), column.type(), !fact.get(1).equals("NO"), fill(fact), false));
    }
    List<String> names = SqlColumn.schema(columns).names();
    int[] key =
        Session.texts(
                metadata().getPrimaryKeys(catalogOf(table), schemaOf(table), table.name()),
                COLUMN_NAME,
                5)
            .stream()
            .sorted(Comparator.comparing(row -> Integer.valueOf(row.get(1))))
            .mapToInt(row -> Names.indexOf(row.get(0), names))
            .filter(position -> position >= 0)
            .toArray();
    return session.dialect().refine(session, new Table(table, columns, key, true));
  }

  private static SqlColumn.Fill fill(List<String> fact) {
    if (fact.get(2).equals("YES")) {
      return SqlColumn.Fill.IDENTITY;
    }
    if (fact.get(3).equals("YES")) {
      return SqlColumn.Fill.COMPUTED;
    }
    return fact.get(0).isEmpty() || fact.get(0).strip().equalsIgnoreCase("NULL")
        ? SqlColumn.Fill.NOTHING
        : SqlColumn.Fill.DEFAULT;
  }

  /** The defaults of the columns that have one, as SQL, by name. */
  public Map<String, String> defaults(TableName table) throws SQLException {
    return byName(
        Session.texts(
                metadata().getColumns(catalogOf(table), schemaOf(table), table.name(), "%"),
                2,
                3,
                COLUMN_NAME,
                COLUMN_DEFAULT)
            .stream()
            .filter(row -> isIn(row.get(0), table) && row.get(1).equals(table.name()))
            .map(row -> row.subList(2, row.size()))
            .toList());
  }

  /** From rows of a name and some SQL, the SQL that is not blank. */
  protected static Map<String, String> byName(List<List<String>> rows) {
    return rows.stream()
        .filter(row -> !row.get(1).isBlank())
        .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1).strip()));
  }

  public boolean isView(TableName table) throws SQLException {
    return Session.texts(
            metadata().getTables(catalogOf(table), schemaOf(table), table.name(), null), 2, 3, 4)
        .stream()
        .anyMatch(
            row ->
                isIn(row.get(0), table)
                    && row.get(1).equals(table.name())
                    && row.get(2).equalsIgnoreCase("VIEW"));
  }

  /** Whether an index starts with one of these columns. */
  public boolean isIndexed(Table table, List<String> columns) throws SQLException {
    TableName name = table.name();
    return (table.primaryKey().length > 0
            && columns.contains(table.columns().get(table.primaryKey()[0]).name()))
        || Session.texts(
                metadata().getIndexInfo(catalogOf(name), schemaOf(name), name.name(), false, true),
                8,
                9)
            .stream()
            .anyMatch(row -> row.get(0).equals("1") && columns.contains(row.get(1)));
  }

  /** The tables that this one's foreign keys point to. */
  public List<TableName> parents(TableName table) throws SQLException {
    return Session.texts(
            metadata().getImportedKeys(catalogOf(table), schemaOf(table), table.name()),
            usesCatalogs() ? 1 : 2,
            3)
        .stream()
        .map(
            row ->
                new TableName(
                    table.catalog(), table.schema().isEmpty() ? "" : row.get(0), row.get(1)))
        .toList();
  }

  private @Nullable String catalogOf(TableName table) {
    String catalog = usesCatalogs() ? table.schema() : table.catalog();
    return catalog.isEmpty() ? null : catalog;
  }

  private @Nullable String schemaOf(TableName table) {
    return usesCatalogs() || table.schema().isEmpty() ? null : table.schema();
  }

  private boolean usesCatalogs() {
    return session.dialect().has(DialectFeature.CATALOGS_AS_SCHEMAS);
  }

  private DatabaseMetaData metadata() throws SQLException {
    return session.connection().getMetaData();
  }
}
