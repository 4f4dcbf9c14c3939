package dev.keyway.jdbc.history;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.jdbc.sql.SqlColumn;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column that says yes or no: a boolean, 1 and 0, or text. Text is written as the table already
 * spells it, or else as Y and N.
 */
final class HistoryFlag {
  private static final List<List<String>> SPELLINGS =
      Stream.of(
              "Y/N",
              "y/n",
              "1/0",
              "T/F",
              "t/f",
              "Yes/No",
              "yes/no",
              "YES/NO",
              "True/False",
              "true/false",
              "TRUE/FALSE")
          .map(pair -> List.of(pair.split("/", 2)))
          .toList();

  private final SqlColumn column;
  private @Nullable List<String> spelling;

  HistoryFlag(String setting, SqlColumn column) {
    this.column = column;
    Type.Kind kind = column.type().kind();
    if (kind != Type.Kind.BOOLEAN
        && kind != Type.Kind.TEXT
        && kind != Type.Kind.INT
        && kind != Type.Kind.DECIMAL) {
      throw KeywayException.invalid(
          "%s needs a boolean, 1/0 or Y/N column, and %s is %s"
              .formatted(setting, KeywayException.quote(column.name()), column.type().name()));
    }
  }

  SqlColumn column() {
    return column;
  }

  /** Takes the spelling from the first of the table's values that is text. */
  void notice(Column stored) {
    for (int row = 0;
        stored.type().kind() == Type.Kind.TEXT && spelling == null && row < stored.size();
        row++) {
      if (!stored.isNull(row)) {
        String seen = stored.getString(row).strip();
        spelling =
            SPELLINGS.stream()
                .filter(pair -> pair.contains(seen))
                .findFirst()
                .orElse(SPELLINGS.get(0));
      }
    }
  }

  /** The table's values as booleans. */
  Column read(Column stored) {
    Type.Kind kind = stored.type().kind();
    Rejects unreadable = Rejects.FAIL.inColumn(column.name());
    return Conversions.convert(
        kind == Type.Kind.DECIMAL ? Conversions.convert(stored, Type.INT, unreadable) : stored,
        Type.BOOLEAN,
        unreadable);
  }

  void append(boolean value, ColumnBuilder out) {
    if (column.type().kind() == Type.Kind.TEXT) {
      out.appendString(Objects.requireNonNullElse(spelling, SPELLINGS.get(0)).get(value ? 0 : 1));
    } else {
      out.appendLong(value ? 1 : 0);
    }
  }
}
