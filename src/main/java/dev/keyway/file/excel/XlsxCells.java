package dev.keyway.file.excel;

import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Spells values as the cells of a sheet. A value that Excel's numbers cannot hold exactly becomes
 * text, and text is never a formula.
 */
final class XlsxCells {
  private static final int LONGEST_TEXT = 32_767;
  private static final int EXACT_DIGITS = 15;
  private static final int LARGEST_SCALE = 30;
  private static final Pattern LOOKS_ESCAPED = Pattern.compile("_(?=x\\p{XDigit}{4}_)");

  private static final int QUOTED = 1;
  private static final int DATE = 2;
  private static final int TIME = 3;
  private static final int TIMESTAMP = 4;
  private static final int WHOLE = 5;

  private XlsxCells() {}

  /** The styles that the cells name by position; those from {@link #WHOLE} on go by scale. */
  static String styles() {
    List<String> codes =
        new ArrayList<>(List.of("yyyy\\-mm\\-dd", "hh:mm:ss", "yyyy\\-mm\\-dd\\ hh:mm:ss", "0"));
    IntStream.rangeClosed(1, LARGEST_SCALE).forEach(scale -> codes.add("0." + "0".repeat(scale)));
    StringBuilder formats = new StringBuilder();
    StringBuilder cells =
        new StringBuilder(
            "<xf numFmtId=\"0\" xfId=\"0\"/><xf numFmtId=\"0\" xfId=\"0\" quotePrefix=\"1\"/>");
    for (int i = 0; i < codes.size(); i++) {
      formats.append(
          "<numFmt numFmtId=\"" + (164 + i) + "\" formatCode=\"" + codes.get(i) + "\"/>");
      cells.append("<xf numFmtId=\"" + (164 + i) + "\" xfId=\"0\" applyNumberFormat=\"1\"/>");
    }
    return """
        <numFmts>%s</numFmts><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>\
        <fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>\
        <borders><border/></borders><cellStyleXfs><xf numFmtId="0"/></cellStyleXfs><cellXfs>%s</cellXfs>\
        <cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"""
        .formatted(formats, cells);
  }

  /** Each value's XML from after the cell's reference to its end. Rejects text that is too long. */
  static Column spell(Column column, Rejects rejects) {
    Column texts = Conversions.convert(column, Type.TEXT, Rejects.FAIL);
    ColumnBuilder out = new ColumnBuilder(Type.TEXT, column.size());
    for (int row = 0; row < column.size(); row++) {
      String text = texts.getString(row);
      if (text.length() > LONGEST_TEXT) {
        rejects.reject(
            row,
            KeywayException.quote(text)
                + " is longer than the 32,767 characters of a cell; shorten it, or write another format");
      }
      out.append(column.isNull(row) ? null : cell(column, row, text));
    }
    return out.build();
  }

  private static String cell(Column column, int row, String text) {
    long value = column.getLong(row);
    return switch (column.type().kind()) {
      case BOOLEAN -> " t=\"b\"><v>" + value + "</v></c>";
      case INT, DECIMAL -> exact(column.getDecimal(row), text);
      case DOUBLE ->
          value == 0
                  || (Double.isFinite(column.getDouble(row))
                      && Math.abs(column.getDouble(row)) >= Double.MIN_NORMAL)
              ? number(0, text)
              : text(text);
      case DATE ->
          isSerial(value) ? number(DATE, Long.toString(value - CellFormat.EPOCH)) : text(text);
      case TIME -> value % 1_000_000 == 0 ? serial(TIME, value / 1_000_000) : text(text);
      case TIMESTAMP ->
          isSerial(Math.floorDiv(value, SECONDS_A_DAY)) && column.nanos(row) % 1_000_000 == 0
              ? serial(
                  TIMESTAMP,
                  value * 1000
                      + column.nanos(row) / 1_000_000
                      - CellFormat.EPOCH * CellFormat.MILLIS_A_DAY)
              : text(text);
      case TEXT, TIMESTAMPTZ, UUID, BYTES -> text(text);
    };
  }

  private static String exact(BigDecimal value, String text) {
    boolean fits =
        value.scale() <= LARGEST_SCALE
            && (value.precision() <= EXACT_DIGITS
                || (value.precision() - value.scale() <= EXACT_DIGITS
                    && value.stripTrailingZeros().precision() <= EXACT_DIGITS));
    return fits ? number(WHOLE + value.scale(), text) : text(text);
  }

  private static boolean isSerial(long epochDay) {
    long day = epochDay - CellFormat.EPOCH;
    return day >= CellFormat.FIRST_SURE_DAY && day <= CellFormat.LAST_DAY;
  }

  private static String serial(int style, long millis) {
    return number(style, Double.toString((double) millis / CellFormat.MILLIS_A_DAY));
  }

  private static String number(int style, String digits) {
    return " s=\"" + style + "\"><v>" + digits + "</v></c>";
  }

  /** The quoted style keeps such text from turning into a formula when someone edits the cell. */
  private static String text(String text) {
    boolean looksLikeFormula = !text.isEmpty() && "=+-@".indexOf(text.charAt(0)) >= 0;
    boolean hasLooseSpace = text.trim().length() < text.length() || text.contains("\n");
    return (looksLikeFormula ? " s=\"" + QUOTED + "\"" : "")
        + " t=\"inlineStr\"><is>"
        + (hasLooseSpace ? "<t xml:space=\"preserve\">" : "<t>")
        + escape(text)
        + "</t></is></c>";
  }

  /** Text as XML, with Excel's own escape for the characters that XML cannot hold. */
  static String escape(String text) {
    String guarded = text.contains("_x") ? LOOKS_ESCAPED.matcher(text).replaceAll("_x005F_") : text;
    StringBuilder out = new StringBuilder(guarded.length());
    for (int at = 0; at < guarded.length(); at++) {
      char next = guarded.charAt(at);
      switch (next) {
        case '&' -> out.append("&amp;");
        case '<' -> out.append("&lt;");
        case '>' -> out.append("&gt;");
        case '"' -> out.append("&quot;");
        case '\r' -> out.append("&#13;");
        case '\n', '\t' -> out.append(next);
        default -> {
          if (next < ' ' || next >= 0xFFFE) {
            out.append("_x").append(HexFormat.of().withUpperCase().toHexDigits(next)).append('_');
          } else {
            out.append(next);
          }
        }
      }
    }
    return out.toString();
  }
}
