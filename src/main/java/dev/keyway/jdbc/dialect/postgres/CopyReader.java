package dev.keyway.jdbc.dialect.postgres;

import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.ResultReader;
import dev.keyway.jdbc.Session;
import dev.keyway.jdbc.sql.Sql;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.SqlType;
import dev.keyway.jdbc.sql.UserSql;
import dev.keyway.jdbc.sql.Values;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalTime;
import java.util.UUID;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.ByteConverter;

/** Reads a query by PostgreSQL's binary COPY, which streams without a pause and parses nothing. */
final class CopyReader {
  private static final int HEADER_BYTES = 19;
  private static final int NEGATIVE = 0x4000;
  private static final long LAST_NANO_OF_DAY = LocalTime.MAX.toNanoOfDay();

  private CopyReader() {}

  /** COPY takes no parameters and none of JDBC's escapes. */
  static boolean canRead(Sql query, ResultReader reader, Dialect dialect) {
    String text = query.text();
    return text.indexOf('?') < 0
        && text.indexOf('{') < 0
        && CopyEncoder.isBinary(reader.columns())
        && dialect.canNest(UserSql.one("query", text, dialect));
  }

  static void read(Session session, Sql query, ResultReader reader, Consumer<Batch> consumer)
      throws SQLException {
    CopyOut copy =
        session
            .connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY (" + query.text() + ") TO STDOUT (FORMAT binary)");
    try {
      SqlType[] types = reader.columns().stream().map(SqlColumn::type).toArray(SqlType[]::new);
      BatchBuilder rows = new BatchBuilder(SqlColumn.schema(reader.columns()), Batch.ROWS);
      int[] starts = new int[copy.getFieldCount()];
      long number = 0;
      // Each message is one row, and the first has the header before it.
      int at = HEADER_BYTES;
      for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy(), at = 0) {
        if (ByteConverter.int2(row, at) >= 0) {
          append(row, at + 2, starts, types, reader, rows);
          rows.endRow(++number);
          if (rows.isFull()) {
            consumer.accept(rows.build());
          }
        }
      }
      if (rows.size() > 0) {
        consumer.accept(rows.build());
      }
    } finally {
      if (copy.isActive()) {
        session.abort();
      }
    }
  }

  private static void append(
      byte[] row, int from, int[] starts, SqlType[] types, ResultReader reader, BatchBuilder rows) {
    int at = from;
    for (int field = 0; field < starts.length; field++) {
      starts[field] = at;
      at += 4 + Math.max(0, ByteConverter.int4(row, at));
    }
    for (int column = 0; column < types.length; column++) {
      int start = starts[reader.position(column)];
      try {
        decode(row, start + 4, ByteConverter.int4(row, start), types[column], rows.column(column));
      } catch (KeywayException e) {
        throw reader.inColumn(column, e);
      }
    }
  }

  private static void decode(byte[] row, int at, int length, SqlType type, ColumnBuilder out) {
    if (length < 0) {
      out.appendNull();
      return;
    }
    switch (type.kind()) {
      case TEXT, BYTES ->
          out.appendBytes(
              row,
              at,
              type.form() == SqlType.Form.PADDED ? Values.unpadded(row, at, length) : length);
      case BOOLEAN -> out.appendLong(row[at]);
      case INT ->
          out.appendLong(
              length == 4
                  ? ByteConverter.int4(row, at)
                  : length == 8 ? ByteConverter.int8(row, at) : ByteConverter.int2(row, at));
      case DOUBLE ->
          out.appendDouble(
              length == 4
                  ? Decimals.widen(ByteConverter.float4(row, at))
                  : ByteConverter.float8(row, at));
      case DECIMAL -> decodeNumeric(row, at, length, out);
      case UUID ->
          out.append(new UUID(ByteConverter.int8(row, at), ByteConverter.int8(row, at + 8)));
      case TIME -> out.appendLong(Math.min(LAST_NANO_OF_DAY, ByteConverter.int8(row, at) * 1000));
      case DATE -> {
        int days = ByteConverter.int4(row, at);
        if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
          PostgresValues.appendInfinity(days > 0, out);
        } else {
          out.appendLong(days + PostgresValues.EPOCH_DAY);
        }
      }
      case TIMESTAMP, TIMESTAMPTZ -> {
        long micros = ByteConverter.int8(row, at);
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
          PostgresValues.appendInfinity(micros > 0, out);
        } else {
          long seconds =
              Math.floorDiv(micros, 1_000_000) + PostgresValues.EPOCH_DAY * SECONDS_A_DAY;
          out.appendTimestamp(seconds, Math.floorMod(micros, 1_000_000) * 1000);
        }
      }
    }
  }

  private static void decodeNumeric(byte[] row, int at, int length, ColumnBuilder out) {
    int count = ByteConverter.int2(row, at);
    int weight = ByteConverter.int2(row, at + 2);
    int sign = ByteConverter.int2(row, at + 4);
    int scale = ByteConverter.int2(row, at + 6);
    if (sign != 0 && sign != NEGATIVE) {
      throw KeywayException.failed(
          "a numeric is NaN or infinite, which a decimal cannot be; filter it out, or cast the column to float8 in a query");
    }
    int groups = Math.max(0, weight + 1) + (scale + 3) / 4;
    if (groups > 4) {
      out.appendDecimal((BigDecimal) ByteConverter.numeric(row, at, length));
      return;
    }
    long unscaled = 0;
    for (int digit = Math.min(0, weight + 1), end = digit + groups; digit < end; digit++) {
      unscaled =
          unscaled * 10_000
              + (digit >= 0 && digit < count ? ByteConverter.int2(row, at + 8 + 2 * digit) : 0);
    }
    unscaled /= Decimals.powerOfTen(-scale & 3);
    out.appendDecimal(sign == 0 ? unscaled : -unscaled, scale);
  }
}
