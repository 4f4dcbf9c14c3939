package dev.keyway.jdbc.history;

import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.write.ColumnMapping;
import dev.keyway.jdbc.write.TableSettings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Finds the columns that a new version copies from the one that it follows: those that the input
 * lacks, unless they are generated, stamped or have a default that is computed for each row.
 */
final class CarriedColumns {
  private static final Pattern STRING = Pattern.compile("(?:\\b\\w+)?'(?:[^']|'')*+'");

  /** A type where the databases put one in a default: in {@code ::}, CAST and CONVERT. */
  private static final Pattern CAST =
      Pattern.compile(
          "(?i)(?:::|\\bAS\\s)(?:[\\w\\s.]|\"[^\"]*\"|\\([\\d,\\s]*\\))++|\\bCAST\\b|\\bCONVERT\\s*\\(\\s*\\[?\\w+]?(?:\\(\\w+(?:,\\s*\\d+)?\\))?\\s*,");

  /** What is left of a constant without its strings and casts. */
  private static final Pattern CONSTANT =
      Pattern.compile(
          "(?i)(?:[-+\\s.,()\\[\\]]|\\b_[a-z]++\\d?+(?:mb\\d)?+\\b|\\b0x\\p{XDigit}*+|\\d++(?:e[-+]?\\d++)?|\\b(?:NULL|TRUE|FALSE|DATE|TIME|TIMESTAMP|WITH|ZONE|INTERVAL|DAY|JSON|UUID|ARRAY|TO_DATE|TO_TIMESTAMP)\\b)*+");

  private CarriedColumns() {}

  /**
   * The columns, each with the SQL that a key's first version gets.
   *
   * @param candidates the table's columns but for the history's own
   */
  static Map<SqlColumn, String> find(
      Session session,
      Table table,
      List<SqlColumn> candidates,
      TableSettings settings,
      ColumnMapping mapping)
      throws SQLException {
    List<SqlColumn> unfed = new ArrayList<>(candidates);
    unfed.removeAll(mapping.columns());
    unfed.removeAll(mapping.onUpdate().keySet());
    unfed.removeAll(SqlColumn.select(table.columns(), table.primaryKey()));
    unfed.removeAll(mapping.defaulted());
    settings.onInsert().keySet().stream()
        .filter(name -> !name.equals(TableSettings.OTHER_COLUMNS))
        .forEach(name -> unfed.remove(table.column(name)));
    unfed.removeIf(
        column ->
            column.fill() == SqlColumn.Fill.IDENTITY || column.fill() == SqlColumn.Fill.COMPUTED);
    Map<String, String> defaults =
        unfed.isEmpty() ? Map.of() : session.dialect().catalog(session).defaults(table.name());
    Map<SqlColumn, String> carried = new LinkedHashMap<>();
    for (SqlColumn column : unfed) {
      // What is still in onInsert is there because columns maps it to null.
      String first = mapping.onInsert().containsKey(column) ? "NULL" : defaults.get(column.name());
      if (first != null && isConstant(first)) {
        carried.put(column, first);
      }
    }
    return carried;
  }

  /**
   * Whether a default, as a catalog shows it, gives every row the same value. SQLite tells the time
   * by {@code DATE()} and {@code DATE('now')}.
   */
  static boolean isConstant(String sql) {
    String withoutStrings = STRING.matcher(sql).replaceAll(" 0 ");
    return CONSTANT.matcher(CAST.matcher(withoutStrings).replaceAll(" ")).matches()
        && !withoutStrings.contains("()")
        && !sql.toLowerCase(Locale.ROOT).contains("('now'");
  }
}
