package dev.keyway.data.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers. Digit groups are taken only where they cannot be a decimal separator. */
final class NumberParser implements TextParser {
  private static final Pattern PLAIN =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,4})?");
  private static final Pattern GROUPED =
      Pattern.compile("[+-]?[1-9]\\d{0,2}([, '\u2019])\\d{3}(\\1\\d{3}){0,20}(\\.\\d*)?");
  private static final Pattern AMBIGUOUS = Pattern.compile("[+-]?\\d{1,3},\\d{3}");
  private static final Pattern SEPARATED = Pattern.compile("[+-]?[\\d., ]+");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)NaN|[+-]?Inf(inity)?");
  private static final Pattern ACCOUNTING = Pattern.compile("\\(([^-+]+)\\)|([^-+]+)-");
  private static final String NEEDS_SEPARATOR =
      "is not a number as written; set the file's decimal_separator to \",\" or \".\", whichever it uses";
  private static final Pattern AS_SPREADSHEETS_SHOW = Pattern.compile("E\\+\\d\\d$");
  private static final String ROUNDED =
      "has lost its last digits, as when a spreadsheet saves a long number; export the column as text, or declare it double if it is no exact number";
  private static final int LONGEST = 2 * Type.MAX_PRECISION + 8;

  private final boolean isFromFile;
  private final boolean separatorDeclared;
  private final boolean pointMayGroup;
  private final byte separator;

  NumberParser(Type text) {
    TextFormat format = text.format();
    isFromFile = text.isUndeclared();
    pointMayGroup = isFromFile && format.decimalSeparator() == 0;
    separatorDeclared = format.decimalSeparator() != 0;
    separator = (byte) (separatorDeclared ? format.decimalSeparator() : '.');
  }

  @Override
  public @Nullable String parse(byte[] bytes, int from, int to, ColumnBuilder out) {
    boolean negative = bytes[from] == '-';
    long unscaled = 0;
    int digits = 0;
    int point = -1;
    int at = negative ? from + 1 : from;
    for (; at < to; at++) {
      int digit = bytes[at] - '0';
      if (digit >= 0 && digit <= 9) {
        unscaled = unscaled * 10 + digit;
        digits++;
      } else if (bytes[at] == separator && point < 0) {
        point = at;
      } else {
        break;
      }
    }
    if (at < to || digits == 0 || digits > Decimals.LONG_DIGITS) {
      return to - from > LONGEST
          ? misfit(out)
          : parseUnusual(new String(bytes, from, to - from, UTF_8), out);
    }
    int scale = point < 0 ? 0 : to - point - 1;
    if (scale == 3
        && pointMayGroup
        && out.type().kind() == Type.Kind.INT
        && digits <= 6
        && (negative ? bytes[from + 1] : bytes[from]) > '0') {
      // As a whole number, 3.000 is as likely three thousand as three.
      return NEEDS_SEPARATOR;
    }
    return Decimals.append(negative ? -unscaled : unscaled, scale, out) ? null : misfit(out);
  }

  private @Nullable String parseUnusual(String written, ColumnBuilder out) {
    String text = withPlainSigns(written);
    if (separator == ',') {
      text = text.replace('.', '\0').replace(',', '.').replace('\0', ',');
    }
    Matcher grouped = GROUPED.matcher(text);
    if (grouped.matches() && (separatorDeclared || !AMBIGUOUS.matcher(text).matches())) {
      text = text.replace(grouped.group(1), "");
    }
    if (PLAIN.matcher(text).matches()) {
      BigDecimal value = new BigDecimal(text);
      if (isFromFile && isRounded(text, value, out.type())) {
        return ROUNDED;
      }
      return Decimals.append(value, out) ? null : misfit(out);
    }
    if (out.type().kind() == Type.Kind.DOUBLE && NOT_FINITE.matcher(text).matches()) {
      out.appendDouble(
          text.equalsIgnoreCase("NaN")
              ? Double.NaN
              : text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
      return null;
    }
    return SEPARATED.matcher(text).matches() && text.contains(",")
        ? NEEDS_SEPARATOR
        : "is not a number";
  }

  /**
   * Whether an exponent stands for digits that an exact number once had. Spreadsheets write numbers
   * of twelve digits or more so, and shorter ones in a narrow column.
   */
  private static boolean isRounded(String text, BigDecimal value, Type type) {
    if (value.scale() >= 0 || type.kind() == Type.Kind.DOUBLE || Decimals.isTooLong(value)) {
      return false;
    }
    int digits = value.precision() - value.scale();
    boolean isWhole = type.kind() == Type.Kind.INT || (type.precision() > 0 && type.scale() == 0);
    return AS_SPREADSHEETS_SHOW.matcher(text).find()
        ? digits >= (isWhole ? 7 : 12)
        : isWhole && digits >= 12 && value.precision() > 1;
  }

  /** In ASCII, unpadded, and with a leading minus where a ledger has (5) or 5-. */
  private static String withPlainSigns(String written) {
    StringBuilder ascii = new StringBuilder();
    for (int at = 0; at < written.length(); at++) {
      char next = written.charAt(at);
      boolean isFullWidth = next >= '\uFF01' && next <= '\uFF5E';
      ascii.append(
          isFullWidth
              ? (char) (next - '\uFF01' + '!')
              : Character.isSpaceChar(next) ? ' ' : next == '\u2212' ? '-' : next);
    }
    String text = ascii.toString().strip();
    Matcher negative = ACCOUNTING.matcher(text);
    return negative.matches() ? negative.replaceFirst("-$1$2") : text;
  }

  private static String misfit(ColumnBuilder out) {
    return Conversions.misfit(out.type());
  }
}
