package dev.keyway.jdbc.history;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import dev.keyway.jdbc.Dialect;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.sql.SqlColumn;
import dev.keyway.jdbc.sql.Table;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A history table's {@code valid_from} and {@code valid_to}. They may hold dates, timestamps, whole
 * numbers such as 20240131, or dates as ISO 8601 text.
 */
final class HistoryDates {
  /** Dates from here on are somebody's mark for "no end". */
  private static final long YEAR_9999 =
      LocalDate.of(9999, 1, 1).atStartOfDay().toEpochSecond(ZoneOffset.UTC);

  /** Only PostgreSQL's {@code infinity} lies beyond this. */
  private static final long INFINITY =
      LocalDate.MAX.minusDays(1).atStartOfDay().toEpochSecond(ZoneOffset.UTC);

  private final SqlColumn from;
  private final SqlColumn to;
  private final Type ordered;
  private final HistoryTime openEnd;
  private final HistoryTime first;
  private final InclusiveEnds ends;
  private final @Nullable Boolean isInclusive;

  /** A column's values, placed on the time line. */
  record Times(Column written, Column ordered) {
    HistoryTime get(int row, HistoryTime ifNull) {
      if (written.isNull(row)) {
        return ifNull;
      }
      return new HistoryTime(
          ordered.getLong(row),
          ordered.type().kind().isDated() ? ordered.nanos(row) : 0,
          written,
          row);
    }
  }

  HistoryDates(Dialect dialect, Table table, HistorySettings history) {
    from = table.writable(requireNonNull(history.validFrom()));
    to = table.writable(requireNonNull(history.validTo()));
    Type.Kind kind = from.type().kind();
    if (!kind.isDated() && !kind.isNumber() && !from.type().isText()) {
      throw KeywayException.invalid(
          "valid_from needs a column of dates or timestamps, and %s is %s"
              .formatted(KeywayException.quote(from.name()), from.type().name()));
    }
    if (to.type().kind() != kind || (kind.isDated() && to.type().size() != from.type().size())) {
      throw KeywayException.invalid(
          "%s and %s differ in type or precision, so one version could not end where the next starts; give them one type"
              .formatted(KeywayException.quote(from.name()), KeywayException.quote(to.name())));
    }
    if (!to.nullable() && history.openEnd() == null) {
      throw KeywayException.invalid(
          "%s cannot be NULL, which marks an open version; name another mark, as in open_end: 9999-12-31"
              .formatted(KeywayException.quote(to.name())));
    }
    ends = new InclusiveEnds(dialect, to);
    isInclusive = history.inclusiveEnd();
    ordered =
        kind.isNumber()
            ? Type.INT
            : kind == Type.Kind.TIMESTAMPTZ ? Type.TIMESTAMPTZ : Type.TIMESTAMP;
    openEnd =
        history.openEnd() == null
            ? HistoryTime.END
            : setting("open_end", Value.text(history.openEnd()));
    first =
        history.firstValidFrom() == null
            ? HistoryTime.END
            : setting("first_valid_from", Value.text(history.firstValidFrom()));
  }

  /** A setting's value, in the columns' type. */
  HistoryTime setting(String name, Value value) {
    Rejects refuse =
        (row, problem) -> {
          throw KeywayException.invalid(name + ": " + problem);
        };
    if (value.object() == null) {
      refuse.reject(0, "the value is NULL; give it a time");
    }
    ColumnCoercion.requirePossible(new Field(name, value.type()), from);
    Column written = ColumnCoercion.fit(value.repeat(1), from.type(), refuse);
    return new Times(written, Conversions.convertExactly(written, ordered, refuse))
        .get(0, HistoryTime.END);
  }

  Times read(Column written, String name) {
    return new Times(written, Conversions.convert(written, ordered, Rejects.FAIL.inColumn(name)));
  }

  SqlColumn from() {
    return from;
  }

  SqlColumn to() {
    return to;
  }

  /** The end that a new open version gets. */
  HistoryTime openEnd() {
    return openEnd.asEnd();
  }

  /** Where a key's first version starts, unless it takes effect earlier. */
  HistoryTime first() {
    return first;
  }

  /** The first time at which a version is not valid, given the end that the table has for it. */
  HistoryTime readEnd(HistoryTime stored) {
    return Boolean.TRUE.equals(isInclusive) && stored.column() != null
        ? ends.after(stored)
        : stored;
  }

  /** Appends the end that the table gets for a version that is valid up to, but not at, a time. */
  void appendEnd(HistoryTime end, ColumnBuilder out) {
    if (Boolean.TRUE.equals(isInclusive) && !end.isEnd()) {
      ends.appendBefore(end, out);
    } else {
      end.appendTo(out);
    }
  }

  /** Whether two versions follow each other as with {@code inclusive_end}, which nobody has set. */
  boolean looksInclusive(HistoryTime end, HistoryTime nextStart) {
    return isInclusive == null && ends.isJustBefore(end, nextStart);
  }

  /** Whether a version that ends here is open. */
  boolean isOpen(HistoryTime end) {
    return !end.isBefore(openEnd) || (isDated() && end.seconds() > INFINITY);
  }

  /** Whether an end is so far off that it can only be meant as open. */
  boolean looksOpen(HistoryTime end) {
    return isDated() && end.seconds() >= YEAR_9999;
  }

  private boolean isDated() {
    return ordered.kind().isDated();
  }
}
