package dev.keyway.jdbc.read;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.io.Split;
import dev.keyway.jdbc.Selection;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.SqlFailures;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** Cuts a selection into ranges of one column, which between them hold every row once. */
final class Partitions {
  private Partitions() {}

  /** The column that {@code partition_by} names. */
  static SqlColumn column(Selection selection, String name) {
    SqlColumn column =
        selection
            .columns()
            .get(SqlColumn.schema(selection.columns()).require(name, selection.name()));
    if (!column.type().kind().isNumber() && !column.type().kind().isDated()) {
      throw KeywayException.invalid(
          "partition_by needs a numeric or a date column, and %s is %s"
              .formatted(KeywayException.quote(column.name()), column.type().type()));
    }
    if (!selection.filterable()) {
      throw KeywayException.invalid(
          "partition_by needs a query that can be a subquery, with a different name for each column");
    }
    return column;
  }

  /** At most so many parts, or none if the database cannot give them one snapshot. */
  static List<Split> splits(
      Selection selection, int[] columns, SqlColumn by, int count, Snapshots snapshots) {
    Session session = selection.database().open();
    List<Split> splits = new ArrayList<>();
    try {
      String snapshot = session.dialect().exportSnapshot(session, selection.select("", null));
      if (snapshot == null) {
        LoggerFactory.getLogger(Partitions.class)
            .warn(
                "partition_by is ignored, and {} is read by one query: parts could not share a snapshot of it, so a row that changed could be lost or doubled",
                selection.name());
        return splits;
      }
      for (Sql range : ranges(session, selection, by, count)) {
        String place = selection.name() + ", part " + (splits.size() + 1) + ", row";
        splits.add(
            new DatabaseSplit(selection, columns, new DatabaseSplit.Range(snapshot, range), place));
      }
      return splits;
    } catch (SQLException e) {
      throw SqlFailures.failed(selection.database(), "read " + selection.name(), e);
    } finally {
      if (splits.isEmpty()) {
        session.close();
      } else {
        snapshots.hold(session);
      }
    }
  }

  /** At most so many conditions, or none if the values are too few. The first takes the NULLs. */
  private static List<Sql> ranges(Session session, Selection selection, SqlColumn column, int count)
      throws SQLException {
    String name = session.dialect().quote(column.name());
    List<Batch> ends = new ArrayList<>();
    session.read(
        selection.select("MIN(" + name + "), MAX(" + name + ")", null),
        List.of(column, column),
        ends::add);
    double least = position(ends.get(0).column(0));
    double most = position(ends.get(0).column(1));
    if (!(least < most) || !Double.isFinite(most - least)) {
      return List.of();
    }
    List<Value> cuts =
        IntStream.range(1, count)
            .mapToObj(i -> value(least + (most - least) / count * i, column.type().kind()))
            .distinct()
            .toList();
    List<Sql> ranges = new ArrayList<>();
    ranges.add(Sql.of(name, " IS NULL OR ", name, " < ", cuts.get(0)));
    for (int i = 1; i < cuts.size(); i++) {
      ranges.add(Sql.of(name, " >= ", cuts.get(i - 1), " AND ", name, " < ", cuts.get(i)));
    }
    ranges.add(Sql.of(name, " >= ", cuts.get(cuts.size() - 1)));
    return ranges;
  }

  /** Cuts may be anywhere, as long as they ascend, so a double is exact enough. */
  private static double position(Column end) {
    return switch (end.type().kind()) {
      case DOUBLE -> end.getDouble(0);
      case DECIMAL -> end.getDecimal(0).doubleValue();
      default -> {
        boolean isRemote =
            end.type().kind().isDated() && !Objects.toString(end.text(0), "").matches("\\d{4}-.*");
        yield isRemote ? Double.NaN : (double) end.getLong(0);
      }
    };
  }

  private static Value value(double position, Type.Kind kind) {
    Type type = Type.of(kind);
    ColumnBuilder cut = new ColumnBuilder(type, 1);
    switch (kind) {
      case DOUBLE -> cut.appendDouble(position);
      case DECIMAL ->
          cut.appendDecimal(BigDecimal.valueOf(position).setScale(4, RoundingMode.CEILING));
      default -> cut.appendLong((long) Math.ceil(position));
    }
    return new Value(type, cut.build().get(0));
  }
}
