package dev.keyway.jdbc;

import dev.keyway.data.Type;
import dev.keyway.io.Size;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import java.sql.SQLException;
import java.util.List;

/**
 * Sizes a selection by counting, because a planner's guess can be wrong by any factor. Of a large
 * table it counts a sample where the database can draw one.
 */
public final class Estimate {
  private static final int BYTES_A_VALUE = 13;
  private static final int BYTES_A_UUID = 36;
  private static final double SAMPLE_MARGIN = 1.1;

  /**
   * A share of a table.
   *
   * @param clause follows the table's name
   */
  public record Sample(String clause, double share) {}

  private Estimate() {}

  public static Size of(Session session, Selection selection, int[] positions) throws SQLException {
    if (!selection.filterable()) {
      long[] total = new long[2];
      selection.read(
          session,
          positions,
          null,
          batch -> {
            total[0] += batch.size();
            total[1] += batch.byteSize();
          });
      return new Size(total[0], total[1]);
    }
    Dialect dialect = session.dialect();
    StringBuilder list = new StringBuilder("COUNT(*)");
    long fixed = Long.BYTES;
    for (SqlColumn column : SqlColumn.select(selection.columns(), positions)) {
      fixed += BYTES_A_VALUE;
      if (column.type().kind() == Type.Kind.UUID) {
        fixed += BYTES_A_UUID;
      } else if (column.type().kind().isBytes()) {
        list.append(", SUM(")
            .append(dialect.byteLength(dialect.quote(column.name()), column.type()))
            .append(')');
      }
    }
    Table table = selection.table();
    Sample sample = table == null ? null : dialect.sample(session, table.name());
    List<String> sums =
        session
            .texts(
                Sql.of(
                    "SELECT " + list + " FROM ",
                    selection.from(),
                    sample == null ? "" : sample.clause(),
                    Sql.where(selection.where())))
            .get(0);
    double rows = Double.parseDouble(sums.get(0));
    if (sample != null && rows == 0) {
      // The rows may all lie in a few pages.
      sample = null;
      sums = session.texts(selection.select(list.toString(), null)).get(0);
      rows = Double.parseDouble(sums.get(0));
    }
    double bytes =
        rows * (double) fixed
            + sums.stream()
                .skip(1)
                .filter(sum -> !sum.isEmpty())
                .mapToDouble(Double::parseDouble)
                .sum();
    double scale = sample == null ? 1 : SAMPLE_MARGIN / sample.share();
    return new Size((long) (rows * scale), (long) (bytes * scale));
  }
}
