package dev.keyway.jdbc.dialect;

import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.sqlite.core.CoreStatement;

/** A column's declared type is only a hint in SQLite, so each value is checked as it is read. */
final class SqliteTypes {
  private static final Pattern SIZED =
      Pattern.compile("(.*?)\\s*\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,4})\\s*)?\\).*");
  private static final MathContext DIGITS_KEPT = new MathContext(15);

  private SqliteTypes() {}

  /** Goes by parts of the name, as SQLite does. */
  static SqlType named(String name, int precision, int scale) {
    SqlType text = new SqlType(Type.TEXT, SqlType.Form.PLAIN, name, precision);
    if (name.contains("int")) {
      return text.as(Type.INT, SqlType.Form.PLAIN, Long.SIZE);
    }
    if (name.matches(".*(char|clob|text).*")) {
      return text;
    }
    if (name.matches(".*(real|floa|doub).*")) {
      return text.as(Type.DOUBLE, SqlType.Form.PLAIN, 0);
    }
    return switch (name) {
      case "blob", "binary", "varbinary", "bytea" -> text.as(Type.BYTES, SqlType.Form.PLAIN, 0);
      case "boolean", "bool", "bit" -> text.as(Type.BOOLEAN, SqlType.Form.PLAIN, 0);
      case "decimal", "numeric", "number", "money" ->
          text.as(SqlType.decimal(precision, scale), SqlType.Form.FLOATING, 0);
      case "date" -> text.as(Type.DATE, SqlType.Form.SPELLED, 0);
      case "time" -> text.as(Type.TIME, SqlType.Form.SPELLED, 9);
      case "datetime", "timestamp" -> text.as(Type.TIMESTAMP, SqlType.Form.SPELLED, 9);
      case "timestamptz", "timestamp with time zone" ->
          text.as(Type.TIMESTAMPTZ, SqlType.Form.SPELLED, 9);
      case "uuid" -> text.as(Type.UUID, SqlType.Form.SPELLED, 0);
      default -> text.as(Type.TEXT, SqlType.Form.OPAQUE, 0);
    };
  }

  /** A column with no declared type gets the type of its values, which takes running the query. */
  static List<SqlColumn> describe(Session session, Sql query) throws SQLException {
    try (PreparedStatement statement = session.prepare(query)) {
      CoreStatement inner = statement.unwrap(CoreStatement.class);
      int count = inner.pointer.safeRunInt((database, pointer) -> database.column_count(pointer));
      List<SqlColumn> columns = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        int column = i;
        String declared =
            inner.pointer.safeRun((database, pointer) -> database.column_decltype(pointer, column));
        columns.add(
            new SqlColumn(
                statement.getMetaData().getColumnLabel(i + 1),
                declared(declared == null ? "" : declared)));
      }
      int[] undeclared =
          IntStream.range(0, count).filter(i -> columns.get(i).type().name().isEmpty()).toArray();
      if (undeclared.length > 0) {
        inferTypes(session.dialect(), statement, undeclared, columns);
      }
      return columns;
    }
  }

  private static SqlType declared(String declaration) {
    String name = declaration.toLowerCase(Locale.ROOT);
    Matcher sized = SIZED.matcher(name);
    return sized.matches()
        ? named(
            sized.group(1),
            Integer.parseInt(sized.group(2)),
            sized.group(3) == null ? 0 : Integer.parseInt(sized.group(3)))
        : named(name, 0, 0);
  }

  private static void inferTypes(
      Dialect dialect, PreparedStatement query, int[] undeclared, List<SqlColumn> columns)
      throws SQLException {
    List<Set<Type>> seen =
        Arrays.stream(undeclared).<Set<Type>>mapToObj(column -> new HashSet<>()).toList();
    try (ResultSet result = query.executeQuery()) {
      while (result.next()) {
        for (int i = 0; i < undeclared.length; i++) {
          Object value = result.getObject(undeclared[i] + 1);
          if (value != null) {
            seen.get(i).add(typeOf(value));
          }
        }
      }
    }
    for (int i = 0; i < undeclared.length; i++) {
      Set<Type> types = seen.get(i);
      String name =
          types.equals(Set.of(Type.INT, Type.DOUBLE))
              ? "numeric"
              : types.size() == 1 ? dialect.declare(types.iterator().next()) : "any";
      columns.set(undeclared[i], columns.get(undeclared[i]).withType(declared(name)));
    }
  }

  private static Type typeOf(Object value) {
    return value instanceof String
        ? Type.TEXT
        : value instanceof Double ? Type.DOUBLE : value instanceof byte[] ? Type.BYTES : Type.INT;
  }

  static Values.Reader reader(SqlType type) {
    return (result, column, out) -> {
      Object value = result.getObject(column);
      if (value == null || typeOf(value).kind() == type.kind()) {
        out.append(value);
      } else if (value instanceof Double number
          && Double.isFinite(number)
          && type.kind() == Type.Kind.DECIMAL) {
        Values.appendConverted(
            Column.of(Type.DECIMAL, new BigDecimal(number, DIGITS_KEPT).stripTrailingZeros()), out);
      } else {
        Values.appendConverted(
            Conversions.convert(Column.of(typeOf(value), value), Type.TEXT, Rejects.FAIL), out);
      }
    };
  }
}
