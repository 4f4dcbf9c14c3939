package dev.keyway.file.text;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileSettings;
import java.io.Serializable;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells values as a written file's {@code date_format} and {@code decimal_separator} ask. */
public final class ValuePrinter implements Serializable {
  // Unlike the settings of these names for reading, other formats refuse these two.
  static final FileOption<String> DECIMAL_SEPARATOR =
      FileOption.choice("decimal_separator", "How fractions are written.", ".", ",");

  static final FileOption<String> DATE_FORMAT =
      FileOption.text(
          "date_format",
          "A java.time pattern, such as dd/MM/yyyy. A timestamp's time of day follows it.");

  private static final long serialVersionUID = 1L;

  /** Finds the letter of an hour, a minute or a second in a pattern without its quoted text. */
  private static final Pattern TIME_LETTER = Pattern.compile("[HhKkms]");

  private final boolean hasComma;
  private final @Nullable String datePattern;

  public ValuePrinter(FileSettings settings) {
    hasComma = settings.get(DECIMAL_SEPARATOR).equals(",");
    datePattern = settings.format().datePattern();
    if (datePattern != null
        && letters(datePattern).matches(".*Y.*")
        && !datePattern.contains("w")) {
      throw KeywayException.invalid(
          "in date_format, Y is the year of the week, which is wrong around New Year; write yyyy");
    }
  }

  private static String letters(String pattern) {
    return pattern.replaceAll("'[^']*'", "");
  }

  /** The values as text. */
  public Column print(Column column) {
    Type.Kind kind = column.type().kind();
    if (datePattern != null && kind.isDated()) {
      return printDates(column, datePattern);
    }
    Column text = Conversions.convert(column, Type.TEXT, Rejects.FAIL);
    return hasComma && (kind == Type.Kind.DECIMAL || kind == Type.Kind.DOUBLE)
        ? withCommas(text)
        : text;
  }

  private static Column withCommas(Column numbers) {
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, numbers.size());
    // Copied whole, the column would go on passing for text that needs no quotes.
    for (int row = 0; row < numbers.size(); row++) {
      out.appendFrom(numbers, row);
    }
    byte[] bytes = out.bytes().array();
    for (int at = 0; at < out.bytes().size(); at++) {
      bytes[at] = bytes[at] == '.' ? (byte) ',' : bytes[at];
    }
    return out.build();
  }

  /** A date counts as midnight, and a timestamp as UTC. */
  private static Column printDates(Column column, String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().appendPattern(pattern);
    if (column.type().kind() != Type.Kind.DATE && !TIME_LETTER.matcher(letters(pattern)).find()) {
      builder.appendLiteral(' ').append(DateTimeFormatter.ISO_LOCAL_TIME);
    }
    DateTimeFormatter formatter = builder.toFormatter(Locale.ENGLISH);
    Column moments = Conversions.convert(column, Type.TIMESTAMPTZ, Rejects.FAIL);
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, column.size());
    for (int row = 0; row < column.size(); row++) {
      out.append(
          moments.get(row) instanceof OffsetDateTime moment
              ? formatter.format(moment.toZonedDateTime())
              : null);
    }
    return out.build();
  }
}
