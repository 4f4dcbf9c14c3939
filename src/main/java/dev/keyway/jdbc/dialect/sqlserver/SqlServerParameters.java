package dev.keyway.jdbc.dialect.sqlserver;

import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.TableName;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.sql.Values;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each parameter the type that a literal or a variable would have in its place. With the
 * driver's own types, indexes on VARCHAR go unused, arithmetic loses digits, and a DATETIME equals
 * no value that was read from it.
 */
final class SqlServerParameters {
  private static final LocalDate FIRST_SKIPPED_DAY = LocalDate.of(1582, 10, 5);
  private static final LocalDate FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15);
  private static final int FIRST_DATETIME_YEAR = 1753;
  private static final int UNSIZED_SCALE = 10;

  /** It lasts only as long as the prepared batch that it starts. */
  private static final String BRIEF_WAIT = "SET LOCK_TIMEOUT 5000; ";

  private SqlServerParameters() {}

  static void bind(PreparedStatement statement, int index, Column column, int row)
      throws SQLException {
    Type type = column.type();
    if (type.kind() == Type.Kind.TEXT && !isAscii(column, row)) {
      statement.setNString(index, column.text(row));
    } else if (type.kind() == Type.Kind.DECIMAL && column.isNull(row)) {
      statement.setObject(
          index, null, Types.DECIMAL, type.precision() > 0 ? type.scale() : UNSIZED_SCALE);
    } else if (type.kind().isDated() && isShiftedByDriver(column.get(row))) {
      statement.setString(index, column.text(row));
    } else {
      Values.bind(statement, index, column, row);
    }
  }

  /**
   * Every code page has ASCII, so such text may be a VARCHAR. NULL may not: ISNULL takes its type.
   */
  private static boolean isAscii(Column text, int row) {
    return !text.isNull(row) && Bytes.isAscii(text.bytes(), text.offset(row), text.length(row));
  }

  /** The driver's calendar is the Julian one before 15 October 1582, and the server's is not. */
  private static boolean isShiftedByDriver(@Nullable Object value) {
    if (!(value instanceof TemporalAccessor dated)) {
      return false;
    }
    boolean isMoment = dated.isSupported(ChronoField.INSTANT_SECONDS);
    LocalDate day =
        isMoment ? LocalDate.ofInstant(Instant.from(dated), ZoneOffset.UTC) : LocalDate.from(dated);
    return day.isBefore(FIRST_GREGORIAN_DAY) && (isMoment || !day.isBefore(FIRST_SKIPPED_DAY));
  }

  /** Calls a procedure that analyses a statement, with all parameters declared but one or none. */
  static Sql ask(String procedure, Sql statement, int undeclared) {
    return Sql.of(
        "DECLARE @sql nvarchar(max) = ",
        Value.text(named(statement)),
        ", @parameters nvarchar(max) = ",
        Value.text(declarations(statement, undeclared)),
        "; EXEC sys." + procedure + " @sql, @parameters");
  }

  /** The text with the parameters named as the driver names them. */
  private static String named(Sql sql) {
    StringBuilder text = new StringBuilder(sql.fragments().get(0));
    for (int i = 0; i < sql.values().size(); i++) {
      text.append(" @P").append(i).append(' ').append(sql.fragments().get(i + 1));
    }
    return text.toString();
  }

  /**
   * Declares the {@link #named} parameters with the types that they are bound as, but for one or
   * none.
   */
  private static String declarations(Sql sql, int omitted) {
    return IntStream.range(0, sql.values().size())
        .filter(i -> i != omitted)
        .mapToObj(i -> "@P" + i + " " + boundType(sql.values().get(i)))
        .collect(Collectors.joining(", "));
  }

  private static String boundType(Value value) {
    if (value.object() instanceof BigDecimal decimal) {
      return "DECIMAL(38," + Math.max(0, decimal.scale()) + ")";
    }
    return SqlServerTypes.declare(value.type().kind() == Type.Kind.UUID ? Type.TEXT : value.type());
  }

  /** Whether a decimal's scale is known only when a row is bound. */
  static boolean hasOpenScale(Sql sql) {
    return sql.values().stream()
        .anyMatch(
            value ->
                value.type().kind() == Type.Kind.DECIMAL
                    && value.type().precision() == 0
                    && value.object() == null);
  }

  /** Whether {@link #cast} may change a statement. */
  static boolean mayCast(Sql sql) {
    return IntStream.range(0, sql.values().size())
        .anyMatch(
            i ->
                !isCast(sql, i)
                    && (ownType(sql.values().get(i)) != null
                        || mayBeInexactDatetime(sql.values().get(i))));
  }

  /**
   * Casts decimals and moments to their own types, and timestamps that stand for a DATETIME to
   * that. A NULL may stand for the values of a column.
   */
  static Sql cast(Sql sql, IntPredicate standsForDatetime) {
    List<String> fragments = new ArrayList<>(sql.fragments());
    for (int i = 0; i < sql.values().size(); i++) {
      Value value = sql.values().get(i);
      String type =
          isCast(sql, i)
              ? null
              : mayBeInexactDatetime(value) && standsForDatetime.test(i)
                  ? "DATETIME"
                  : ownType(value);
      if (type != null) {
        fragments.set(i, fragments.get(i) + " CAST(");
        fragments.set(i + 1, " AS " + type + ")" + fragments.get(i + 1));
      }
    }
    return new Sql(fragments, sql.values());
  }

  /**
   * Asks the server what a parameter is compared with, and goes by the statement's columns if it
   * cannot tell.
   */
  static boolean standsForDatetime(Session session, Sql sql, int parameter) throws SQLException {
    String deduced;
    try {
      List<List<String>> rows =
          session.texts(
              Sql.of(BRIEF_WAIT, ask("sp_describe_undeclared_parameters", sql, parameter)));
      deduced = rows.isEmpty() ? "" : rows.get(0).get(3);
    } catch (SQLException cannotTell) {
      session.connection().rollback();
      deduced = "";
    }
    return deduced.contains("date")
        ? deduced.equals("datetime")
        : namedTimestampTypes(session, sql).equals(Set.of("datetime"));
  }

  /** The types with fractions of a second among the columns that a statement names. */
  private static Set<String> namedTimestampTypes(Session session, Sql sql) throws SQLException {
    Set<String> types = new HashSet<>();
    for (UserSql statement : UserSql.all(sql.text(), session.dialect())) {
      for (String table :
          Stream.concat(statement.tables().stream(), Stream.ofNullable(statement.target()))
              .toList()) {
        List<TableName.Part> parts =
            table.split("\\.", -1).length > 3 ? List.of() : TableName.parse(table);
        String sys =
            SqlServerCatalog.sys(parts.size() == 3 ? parts.get(0).text() : "", session.dialect());
        try {
          session
              .texts(
                  Sql.of(
                      BRIEF_WAIT,
                      "SELECT name, TYPE_NAME(system_type_id) FROM "
                          + sys
                          + "columns WHERE object_id = OBJECT_ID(",
                      Value.text(table),
                      ")"))
              .stream()
              .filter(row -> row.get(1).startsWith("datetime") && statement.mentions(row.get(0)))
              .forEach(row -> types.add(row.get(1)));
        } catch (SQLException unknown) {
          // A table that the run's own transaction has just made is locked.
          return Set.of();
        }
      }
    }
    return types;
  }

  private static boolean isCast(Sql sql, int parameter) {
    return sql.fragments()
        .get(parameter)
        .stripTrailing()
        .toUpperCase(Locale.ROOT)
        .endsWith("CAST(");
  }

  /**
   * The type that a value must be cast to, or null. A moment may be sent as text, and the driver
   * gives every decimal 38 digits, which leaves a product six after the point.
   */
  private static @Nullable String ownType(Value value) {
    if (value.type().kind() == Type.Kind.TIMESTAMPTZ) {
      return SqlServerTypes.declare(value.type());
    }
    if (value.type().kind() == Type.Kind.DECIMAL && value.type().precision() > 0) {
      return value.type().toString();
    }
    if (!(value.object() instanceof BigDecimal decimal)) {
      return null;
    }
    int scale = Math.max(0, decimal.scale());
    int digits = Math.max(1, Math.max(0, decimal.precision() - decimal.scale()) + scale);
    return digits > Type.MAX_PRECISION ? null : Type.decimal(digits, scale).toString();
  }

  /**
   * A DATETIME counts 300ths of a second. Its .003 and .007 are short for .00333... and .00666...,
   * which no DATETIME2 equals.
   */
  private static boolean mayBeInexactDatetime(Value value) {
    if (value.object() instanceof LocalDateTime time) {
      int belowHundredth = time.get(ChronoField.NANO_OF_SECOND) % 10_000_000;
      return time.getYear() >= FIRST_DATETIME_YEAR
          && (belowHundredth == 3_000_000 || belowHundredth == 7_000_000);
    }
    return value.type().kind() == Type.Kind.TIMESTAMP;
  }
}
