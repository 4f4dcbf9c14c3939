package dev.keyway.file.excel;

import static dev.keyway.data.Durations.SECONDS_A_DAY;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.keyway.data.TextPrinter;
import dev.keyway.file.spi.NativeSpelling;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a cell's number format says that its number means. Other than that, formats are ignored: a
 * number keeps its full value however it is shown.
 *
 * @param zeros the least digits before the point
 */
record CellFormat(Meaning meaning, int zeros) {
  static final CellFormat GENERAL = new CellFormat(Meaning.NUMBER, 0);

  /** The day that serial numbers count from, in days since 1970; right from March 1900 on. */
  static final long EPOCH = -25_569;

  /** The serial number of 1900-03-01. Excel counts a 29 February before it that never was. */
  static final long FIRST_SURE_DAY = 61;

  /** The serial number of 9999-12-31. */
  static final long LAST_DAY = 2_958_465;

  static final long MILLIS_A_DAY = SECONDS_A_DAY * 1000L;

  private static final MathContext EXCEL_DIGITS = new MathContext(15);
  private static final long DAYS_TO_1904 = 1462;
  private static final long FIRST_DAY = -693_593;
  private static final int LONGEST_CODE = 1000;
  private static final Pattern DECORATION =
      Pattern.compile(
          "\"[^\"]*\"|[\\\\_*].|\\[(?!(?:h+|m+|s+)])[^]]*]|general|am/pm|a/p|(?<=s|s])[.,]0+");
  private static final Pattern PADDED = Pattern.compile("(0{2,})(\\.[0#]*)?");

  enum Meaning {
    NUMBER,
    DATE,
    TIMESTAMP,
    TIME,
    ELAPSED
  }

  /**
   * The format with this id.
   *
   * @param code its text, or null if the workbook leaves it to Excel's built-in list
   */
  static CellFormat of(int id, @Nullable String code) {
    if (code == null || code.length() > LONGEST_CODE) {
      return new CellFormat(builtIn(id), 0);
    }
    String bare =
        DECORATION.matcher(code.toLowerCase(Locale.ROOT)).replaceAll("").split(";", -1)[0].strip();
    Matcher padded = PADDED.matcher(bare);
    if (padded.matches()) {
      return new CellFormat(Meaning.NUMBER, padded.group(1).length());
    }
    boolean hasTime = hasAny(bare, "hs");
    if (hasAny(bare, "0#?") || !hasAny(bare, "ymdhs")) {
      return GENERAL;
    }
    if (bare.contains("[")) {
      return new CellFormat(Meaning.ELAPSED, 0);
    }
    return new CellFormat(
        !hasTime ? Meaning.DATE : hasAny(bare, "yd") ? Meaning.TIMESTAMP : Meaning.TIME, 0);
  }

  private static boolean hasAny(String code, String letters) {
    return letters.chars().anyMatch(letter -> code.indexOf(letter) >= 0);
  }

  private static Meaning builtIn(int id) {
    return switch (id) {
      case 14,
          15,
          16,
          17,
          27,
          28,
          29,
          30,
          31,
          34,
          35,
          36,
          50,
          51,
          52,
          53,
          54,
          55,
          56,
          57,
          58,
          71,
          72,
          73,
          74,
          81 ->
          Meaning.DATE;
      case 18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80 -> Meaning.TIME;
      case 22, 77 -> Meaning.TIMESTAMP;
      case 46, 79 -> Meaning.ELAPSED;
      default -> Meaning.NUMBER;
    };
  }

  /**
   * The text of a stored number, or null if the format asks for a day that does not exist.
   *
   * @throws NumberFormatException if it is no finite number
   */
  @Nullable String spell(String stored, boolean is1904, NativeSpelling spelling) {
    if (meaning == Meaning.NUMBER) {
      return spelling.number(
          pad(isPlain(stored) ? stored : withoutNoise(NumberInput.parseDouble(stored, true))));
    }
    double serial = NumberInput.parseDouble(stored, true);
    if (!(serial >= FIRST_DAY && serial + (is1904 ? DAYS_TO_1904 : 0) < LAST_DAY + 1)) {
      return null;
    }
    long millis = Math.round(serial * MILLIS_A_DAY);
    long day = Math.floorDiv(millis, MILLIS_A_DAY);
    if (meaning == Meaning.ELAPSED || (meaning == Meaning.TIME && day < 0)) {
      long hours = Math.abs(millis) / 3_600_000;
      return (millis < 0 ? "-" : "")
          + (hours < 10 ? "0" : "")
          + hours
          + time(Math.abs(millis)).substring(2);
    }
    if (day == 0 && (meaning == Meaning.TIME || !is1904)) {
      return time(millis);
    }
    if (!is1904 && day == FIRST_SURE_DAY - 1) {
      return null;
    }
    String date =
        LocalDate.ofEpochDay(
                EPOCH + day + (is1904 ? DAYS_TO_1904 : day > 0 && day < FIRST_SURE_DAY ? 1 : 0))
            .toString();
    return spelling.date(
        meaning == Meaning.DATE && millis % MILLIS_A_DAY == 0 ? date : date + "T" + time(millis));
  }

  /**
   * Excel shows and exports 15 digits, so 1.1 * 3 is 3.3 there. A whole number keeps all that it
   * has, since it may be a key.
   */
  private static String withoutNoise(double value) {
    BigDecimal digits = TextPrinter.shortest(value);
    return (digits.scale() > 0 ? digits.round(EXCEL_DIGITS).stripTrailingZeros() : digits)
        .toPlainString();
  }

  private static String time(long millis) {
    return DateTimeFormatter.ISO_LOCAL_TIME.format(
        LocalTime.ofNanoOfDay(Math.floorMod(millis, MILLIS_A_DAY) * 1_000_000));
  }

  /** Whether a stored number is whole, or has too few digits to hold a double's binary noise. */
  private static boolean isPlain(String stored) {
    int start = stored.startsWith("-") ? 1 : 0;
    int length = stored.length();
    int point = stored.indexOf('.');
    for (int at = start; at < length; at++) {
      if (at != point && (stored.charAt(at) < '0' || stored.charAt(at) > '9')) {
        return false;
      }
    }
    return point < 0
        ? (length > start && (stored.charAt(start) != '0' || length == 1))
        : (length <= 16 && point > start && point < length - 1 && !stored.endsWith("0"));
  }

  private String pad(String digits) {
    int start = digits.startsWith("-") ? 1 : 0;
    int missing =
        zeros == 0
            ? 0
            : zeros - (digits.contains(".") ? digits.indexOf('.') : digits.length()) + start;
    return missing <= 0
        ? digits
        : digits.substring(0, start) + "0".repeat(missing) + digits.substring(start);
  }
}
