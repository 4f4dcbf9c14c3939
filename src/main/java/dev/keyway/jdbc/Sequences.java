package dev.keyway.jdbc;

import dev.keyway.data.Type;
import dev.keyway.jdbc.sql.Sequence;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import dev.keyway.jdbc.sql.TableName;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Moves a table's sequences past the numbers that a write brought with it. */
public final class Sequences {
  private Sequences() {}

  /**
   * Makes sure that later rows get free numbers. A user who may not move a sequence gets a warning,
   * since the rows themselves are right.
   *
   * @param written the columns that were given values
   */
  public static void advance(Session session, Table table, List<SqlColumn> written)
      throws SQLException {
    for (SqlColumn column : written) {
      Type.Kind kind = column.type().kind();
      if (column.fill() == SqlColumn.Fill.NOTHING
          || (kind != Type.Kind.INT && kind != Type.Kind.DECIMAL)) {
        continue;
      }
      Savepoint before = session.connection().setSavepoint();
      try {
        advance(session, table.name(), column);
      } catch (SQLException e) {
        if (SqlFailures.isOutage(e)) {
          throw e;
        }
        session.connection().rollback(before);
        LoggerFactory.getLogger(Sequences.class)
            .warn(
                "Cannot move the sequence of {}.{} past the numbers that were loaded, so a later insert may collide with one: {}",
                table.name().name(),
                column.name(),
                SqlFailures.describe(e));
      }
    }
  }

  private static void advance(Session session, TableName table, SqlColumn column)
      throws SQLException {
    Dialect dialect = session.dialect();
    Sequence sequence = dialect.sequence(session, table, column);
    if (sequence == null) {
      return;
    }
    String furthest =
        session.text(
            Sql.of(
                "SELECT %s(%s) FROM %s"
                    .formatted(
                        sequence.increment().signum() > 0 ? "MAX" : "MIN",
                        dialect.quote(column.name()),
                        table.sql(dialect))));
    if (furthest.isEmpty()) {
      return;
    }
    // Whole steps keep a sequence of odd numbers odd.
    BigDecimal steps =
        new BigDecimal(furthest)
            .subtract(sequence.next())
            .divide(sequence.increment(), 0, RoundingMode.FLOOR);
    if (steps.signum() >= 0) {
      BigDecimal free =
          sequence.next().add(steps.add(BigDecimal.ONE).multiply(sequence.increment()));
      session.execute(sequence.restart().apply(free.toPlainString()));
    }
  }
}
