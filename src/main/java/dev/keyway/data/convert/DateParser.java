package dev.keyway.data.convert;

import static dev.keyway.data.Durations.SECONDS_A_DAY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.DatePatterns;
import dev.keyway.data.Decimals;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads dates and times: by the file's pattern if it has one, then as ISO 8601 or with an English
 * month name. Guesses no order of day and month.
 */
final class DateParser implements TextParser {
  private static final int DAYS_TO_1970 = 719_469 + 146_097;
  private static final int NO_DAY = Integer.MIN_VALUE;
  private static final int[] DAYS_IN_MONTH = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  private static final DateTimeFormatter YEAR_FIRST =
      DatePatterns.finish(
          new DateTimeFormatterBuilder()
              .parseCaseInsensitive()
              .appendPattern("[uuuu-M-d][uuuu/M/d][uuuuMMdd][[ ]['T']")
              .append(DatePatterns.TIME)
              .appendPattern("[ ][XXX][X]"));
  private static final DateTimeFormatter MONTH_NAMED =
      DatePatterns.withTime(
          "[d MMMM uuuu][d MMM uuuu][d-MMM-uuuu][MMMM d[,] uuuu][MMM d[,] uuuu]",
          TextFormat.FIRST_YEAR);
  private static final Pattern SPACES = Pattern.compile("\\p{Zs}+");

  /** The days from 1927 to 2173. A smaller number is more likely a year, or no date at all. */
  private static final Pattern DAY_NUMBER = Pattern.compile("[1-9]\\d{4}([.,]\\d{1,17})?");

  private static final long DAY_ZERO_OF_1900 = -25_569;
  private static final long DAY_ZERO_OF_1904 = -24_107;

  private final TextFormat.DayNumbers dayNumbers;

  private final @Nullable String pattern;
  private final List<DateTimeFormatter> formatters;

  DateParser(TextFormat format) {
    pattern = format.datePattern();
    dayNumbers = format.dayNumbers();
    formatters =
        pattern == null
            ? List.of(YEAR_FIRST, DatePatterns.TIME, MONTH_NAMED)
            : List.of(
                DatePatterns.withTime(pattern, format.firstYear()),
                YEAR_FIRST,
                DatePatterns.TIME,
                MONTH_NAMED);
  }

  @Override
  public @Nullable String parse(byte[] bytes, int from, int to, ColumnBuilder out) {
    Type.Kind kind = out.type().kind();
    if (pattern == null && kind != Type.Kind.TIME && parsePlain(bytes, from, to, out)) {
      return null;
    }
    return parse(new String(bytes, from, to - from, UTF_8), out);
  }

  private @Nullable String parse(String text, ColumnBuilder out) {
    Type.Kind kind = out.type().kind();
    for (DateTimeFormatter formatter : formatters) {
      TemporalAccessor parsed = tryParse(formatter, text);
      if (parsed != null) {
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (kind == Type.Kind.TIME && date == null && time != null) {
          out.append(time);
          return null;
        }
        if (kind != Type.Kind.TIME && date != null && (time != null || !hasPartOfTime(parsed))) {
          return append(date.atTime(time == null ? LocalTime.MIDNIGHT : time), parsed, out);
        }
      }
    }
    // Exports pad a day with a second space, and put a no-break one before AM.
    String plain = SPACES.matcher(text).replaceAll(" ").strip();
    if (!plain.equals(text)) {
      return parse(plain, out);
    }
    if (kind == Type.Kind.TIME) {
      return "is not a time such as 13:45:00";
    }
    if (dayNumbers != TextFormat.DayNumbers.NONE && DAY_NUMBER.matcher(text).matches()) {
      return appendDayNumber(Double.parseDouble(text.replace(',', '.')), out);
    }
    return pattern == null
        ? "is not a date such as 2024-12-31; if the file spells dates otherwise, set its date_format, such as dd/MM/yyyy"
        : "is not a date in the date_format " + pattern;
  }

  private @Nullable String appendDayNumber(double days, ColumnBuilder out) {
    long zero = dayNumbers == TextFormat.DayNumbers.FROM_1904 ? DAY_ZERO_OF_1904 : DAY_ZERO_OF_1900;
    long millis = Math.round(days * SECONDS_A_DAY * 1000);
    return Conversions.appendMoment(
            zero * SECONDS_A_DAY + millis / 1000, (int) (millis % 1000) * 1_000_000, out)
        ? null
        : Conversions.misfit(out.type());
  }

  /** Whether a pattern read a time that it could not resolve, such as hh without AM or PM. */
  private static boolean hasPartOfTime(TemporalAccessor parsed) {
    return parsed.isSupported(ChronoField.HOUR_OF_AMPM)
        || parsed.isSupported(ChronoField.MINUTE_OF_HOUR);
  }

  private static @Nullable TemporalAccessor tryParse(DateTimeFormatter formatter, String text) {
    try {
      return formatter.parse(text);
    } catch (DateTimeException notThisFormat) {
      return null;
    }
  }

  private static @Nullable String append(
      LocalDateTime local, TemporalAccessor parsed, ColumnBuilder out) {
    ZoneId zone = parsed.query(TemporalQueries.zone());
    Instant moment = local.atZone(zone == null ? ZoneOffset.UTC : zone).toInstant();
    if (out.type().kind() != Type.Kind.TIMESTAMPTZ
        && !moment.equals(local.toInstant(ZoneOffset.UTC))) {
      return "has a time zone, which " + out.type() + " would lose; declare the column timestamptz";
    }
    return Conversions.appendMoment(moment.getEpochSecond(), moment.getNano(), out)
        ? null
        : Conversions.misfit(out.type());
  }

  /** The fast path, for {@code 2024-12-31} and {@code 2024-12-31 23:59:59.5}. */
  private static boolean parsePlain(byte[] bytes, int from, int to, ColumnBuilder out) {
    int length = to - from;
    int day = length < 10 ? NO_DAY : epochDay(bytes, from);
    if (day == NO_DAY) {
      return false;
    }
    if (length == 10 && out.type().kind() == Type.Kind.DATE) {
      out.appendLong(day);
      return true;
    }
    int seconds = length == 10 ? 0 : length < 19 ? -1 : secondOfDay(bytes, from + 10);
    int nanos = 0;
    if (length > 19) {
      int fraction = length - 20;
      nanos =
          bytes[from + 19] != '.' || fraction < 1 || fraction > 9
              ? -1
              : digits(bytes, from + 20, fraction) * (int) Decimals.powerOfTen(9 - fraction);
    }
    return seconds >= 0
        && nanos >= 0
        && Conversions.appendMoment((long) day * SECONDS_A_DAY + seconds, nanos, out);
  }

  /** Reads {@code yyyy-mm-dd}, or gives {@link #NO_DAY}. */
  private static int epochDay(byte[] bytes, int at) {
    int century = twoDigits(bytes, at);
    int years = twoDigits(bytes, at + 2);
    int month = twoDigits(bytes, at + 5);
    int day = twoDigits(bytes, at + 8);
    int year = century * 100 + years;
    boolean valid =
        bytes[at + 4] == '-'
            && bytes[at + 7] == '-'
            && (century | years | (month - 1) | (12 - month) | (day - 1)) >= 0
            && (day <= DAYS_IN_MONTH[month - 1] || (month == 2 && day == 29 && Year.isLeap(year)));
    return valid ? epochDay(year, month, day) : NO_DAY;
  }

  /** As {@link LocalDate#toEpochDay}, without its branches. Years start in March here. */
  private static int epochDay(int year, int month, int day) {
    int isEarly = (month - 3) >>> 31;
    int years = year + 400 - isEarly;
    int days = years * 365 + (years >> 2) - years / 100 + years / 400;
    return days + (153 * (month + 12 * isEarly - 3) + 2) / 5 + day - DAYS_TO_1970;
  }

  /** Reads {@code Thh:mm:ss}, or gives -1. */
  private static int secondOfDay(byte[] bytes, int at) {
    int hour = twoDigits(bytes, at + 1);
    int minute = twoDigits(bytes, at + 4);
    int second = twoDigits(bytes, at + 7);
    boolean valid =
        (bytes[at] == ' ' || bytes[at] == 'T')
            && bytes[at + 3] == ':'
            && bytes[at + 6] == ':'
            && (hour | minute | second) >= 0
            && hour < 24
            && minute < 60
            && second < 60;
    return valid ? hour * 3600 + minute * 60 + second : -1;
  }

  /** The value of two digits, or -1. Has no branch. */
  private static int twoDigits(byte[] bytes, int at) {
    int tens = bytes[at] - '0';
    int ones = bytes[at + 1] - '0';
    return (tens * 10 + ones) | ((tens | ones | (9 - tens) | (9 - ones)) >> 31);
  }

  /** The value of so many digits, or -1. */
  private static int digits(byte[] bytes, int from, int count) {
    int value = 0;
    for (int at = from; at < from + count; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
