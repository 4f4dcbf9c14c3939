package dev.keyway.jdbc;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Values;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads some columns of a JDBC result into batches. */
public final class ResultReader {
  static final int FIRST_FETCH = 64;
  private static final int LARGEST_FETCH = 16_384;

  private final List<SqlColumn> columns;
  private final Schema schema;
  private final int[] positions;
  private final Values.Reader[] readers;
  private final int[] ascending;

  /** For a result that has exactly these columns. */
  public ResultReader(Dialect dialect, List<SqlColumn> columns) {
    this(dialect, columns, IntStream.range(0, columns.size()).toArray());
  }

  /** For a result that has these columns at these positions, counted from 0. */
  ResultReader(Dialect dialect, List<SqlColumn> columns, int[] positions) {
    columns.forEach(SqlColumn::requireSupported);
    this.columns = columns;
    schema = SqlColumn.schema(columns);
    this.positions = positions;
    readers =
        columns.stream().map(column -> dialect.reader(column.type())).toArray(Values.Reader[]::new);
    // Some drivers stream a row, and give its values only from left to right.
    ascending =
        IntStream.range(0, positions.length)
            .boxed()
            .sorted(Comparator.comparingInt(column -> positions[column]))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  public List<SqlColumn> columns() {
    return columns;
  }

  public int position(int column) {
    return positions[column];
  }

  /**
   * Runs a query that has a fetch size, and then fetches as many at a time as their size allows.
   */
  public void stream(PreparedStatement query, Consumer<Batch> consumer) throws SQLException {

    try (ResultSet result = query.executeQuery()) {
      BatchBuilder rows = new BatchBuilder(schema, 1024);
      for (long number = 1; result.next(); number++) {
        append(result, rows, number);
        if (number == FIRST_FETCH || rows.isFull()) {
          result.setFetchSize(
              (int)
                  Math.max(
                      16,
                      Math.min(LARGEST_FETCH, (long) Batch.BYTES * rows.size() / rows.byteSize())));
        }
        if (rows.isFull()) {
          consumer.accept(rows.build());
        }
      }
      if (rows.size() > 0) {
        consumer.accept(rows.build());
      }
    }
  }

  /** At most so many rows of a result, which is then closed. */
  public Batch first(ResultSet result, int most) throws SQLException {
    try (result) {
      BatchBuilder rows = new BatchBuilder(schema, 1);
      while (rows.size() < most && result.next()) {
        append(result, rows, rows.size() + 1L);
      }
      return rows.build();
    }
  }

  private void append(ResultSet result, BatchBuilder rows, long origin) throws SQLException {
    for (int column : ascending) {
      try {
        readers[column].read(result, positions[column] + 1, rows.column(column));
      } catch (KeywayException e) {
        throw inColumn(column, e);
      }
    }
    rows.endRow(origin);
  }

  public KeywayException inColumn(int column, KeywayException failure) {
    return failure.in("column " + KeywayException.quote(columns.get(column).name()));
  }
}
