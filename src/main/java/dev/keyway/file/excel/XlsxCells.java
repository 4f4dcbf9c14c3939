package dev.keyway.file.excel;

import static dev.keyway.data.Durations.SECONDS_A_DAY;
import static java.util.Objects.requireNonNull;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.dhatim.fastexcel.RichText;
import org.dhatim.fastexcel.Worksheet;

/**
 * Puts values into the cells of a sheet. A value that Excel's numbers cannot hold exactly becomes
 * text, and text is never a formula.
 */
final class XlsxCells {
  private static final int EXACT_DIGITS = 15;
  private static final int LARGEST_SCALE = 30;

  /** What XML cannot hold, and the start of text that looks like Excel's escape for that. */
  private static final Pattern NEEDS_ESCAPE =
      Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]|_(?=x\\p{XDigit}{4}_)");

  private static final String GENERAL = "General";
  private static final String TEXT = "@";
  private static final String DATE = "yyyy\\-mm\\-dd";
  private static final String TIME = "hh:mm:ss";
  private static final String TIMESTAMP = DATE + "\\ " + TIME;
  private static final List<String> BY_SCALE =
      IntStream.rangeClosed(0, LARGEST_SCALE)
          .mapToObj(scale -> scale == 0 ? "0" : "0." + "0".repeat(scale))
          .toList();

  private final Worksheet sheet;
  private final int top;
  private final int left;
  private final Column values;

  private XlsxCells(Worksheet sheet, int top, int left, Column values) {
    this.sheet = sheet;
    this.top = top;
    this.left = left;
    this.values = values;
  }

  /** Puts a column's values downwards from a cell. */
  static void put(Column values, Worksheet sheet, int top, int left) {
    new XlsxCells(sheet, top, left, values).putAll();
  }

  /** Formats each run of like cells at once, which is far quicker than one by one. */
  private void putAll() {
    String format = GENERAL;
    int first = 0;
    int last = 0;
    for (int row = 0; row < values.size(); row++) {
      if (!values.isNull(row)) {
        String own = putValue(row);
        if (!own.equals(format)) {
          format(first, last, format);
          format = own;
          first = row;
        }
        last = row;
      }
    }
    format(first, last, format);
  }

  private void format(int first, int last, String format) {
    if (!format.equals(GENERAL)) {
      sheet.range(top + first, left, top + last, left).style().format(format).set();
    }
  }

  /** Puts one value, and returns the format that its cell needs. */
  private String putValue(int row) {
    long value = values.getLong(row);
    return switch (values.type().kind()) {
      case BOOLEAN -> {
        sheet.value(top + row, left, value != 0);
        yield GENERAL;
      }
      case INT, DECIMAL -> exact(row, values.getDecimal(row));
      case DOUBLE ->
          value == 0
                  || (Double.isFinite(values.getDouble(row))
                      && Math.abs(values.getDouble(row)) >= Double.MIN_NORMAL)
              ? number(row, values.getDouble(row), GENERAL)
              : text(row);
      case DATE -> isSerial(value) ? number(row, value - CellFormat.EPOCH, DATE) : text(row);
      case TIME -> value % 1_000_000 == 0 ? serial(row, value / 1_000_000, TIME) : text(row);
      case TIMESTAMP ->
          isSerial(Math.floorDiv(value, SECONDS_A_DAY)) && values.nanos(row) % 1_000_000 == 0
              ? serial(
                  row,
                  value * 1000
                      + values.nanos(row) / 1_000_000
                      - CellFormat.EPOCH * CellFormat.MILLIS_A_DAY,
                  TIMESTAMP)
              : text(row);
      case TEXT, TIMESTAMPTZ, UUID, BYTES -> text(row);
    };
  }

  private String exact(int row, BigDecimal value) {
    boolean fits =
        value.scale() <= LARGEST_SCALE
            && (value.precision() <= EXACT_DIGITS
                || (value.precision() - value.scale() <= EXACT_DIGITS
                    && value.stripTrailingZeros().precision() <= EXACT_DIGITS));
    return fits ? number(row, value, BY_SCALE.get(value.scale())) : text(row);
  }

  private static boolean isSerial(long epochDay) {
    long day = epochDay - CellFormat.EPOCH;
    return day >= CellFormat.FIRST_SURE_DAY && day <= CellFormat.LAST_DAY;
  }

  private String serial(int row, long millis, String format) {
    return number(row, (double) millis / CellFormat.MILLIS_A_DAY, format);
  }

  private String number(int row, Number value, String format) {
    sheet.value(top + row, left, value);
    return format;
  }

  /** The format for text keeps it from turning into a formula when someone edits the cell. */
  private String text(int row) {
    String text =
        escape(
            values.type().kind() == Type.Kind.TEXT
                ? values.getString(row)
                : requireNonNull(values.text(row)));
    if (text.trim().length() < text.length() || text.contains("\n")) {
      // fastexcel tells Excel to keep such spaces only in rich text.
      sheet.inlineString(top + row, left, RichText.builder().run(text).end().build());
    } else {
      sheet.inlineString(top + row, left, text);
    }
    return !text.isEmpty() && "=+-@".indexOf(text.charAt(0)) >= 0 ? TEXT : GENERAL;
  }

  /** fastexcel would drop the characters that XML cannot hold. */
  private static String escape(String text) {
    return NEEDS_ESCAPE
        .matcher(text)
        .replaceAll(match -> "_x%04X_".formatted((int) match.group().charAt(0)));
  }
}
