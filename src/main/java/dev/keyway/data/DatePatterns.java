package dev.keyway.data;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Builds the formatters that read dates and times. */
public final class DatePatterns {
  /** A time of day, on the clock of 12 hours or of 24. */
  public static final DateTimeFormatter TIME =
      finish(
          clock(
                  clock(new DateTimeFormatterBuilder().parseCaseInsensitive(), "[h:mm")
                      .appendPattern("[ ]a]"),
                  "[H:mm")
              .optionalEnd());

  /** Quoted text, or a year of two digits. */
  private static final Pattern SHORT_YEAR = Pattern.compile("'[^']*'|(?<![yu])(yy|uu)(?![yu])");

  private DatePatterns() {}

  private static DateTimeFormatterBuilder clock(DateTimeFormatterBuilder builder, String minutes) {
    return builder
        .appendPattern(minutes + "[:ss[")
        .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
        .appendPattern("]]");
  }

  public static DateTimeFormatter finish(DateTimeFormatterBuilder builder) {
    return builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }

  /**
   * A pattern, which a time of day may follow.
   *
   * @param firstYear the first of the hundred years that {@code yy} can mean
   */
  public static DateTimeFormatter withTime(String pattern, int firstYear) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    try {
      int done = 0;
      for (Matcher year = SHORT_YEAR.matcher(pattern); year.find(); ) {
        if (year.group(1) != null) {
          builder
              .appendPattern(pattern.substring(done, year.start()))
              .appendValueReduced(ChronoField.YEAR, 2, 2, firstYear);
          done = year.end();
        }
      }
      return finish(
          builder
              .appendPattern(pattern.substring(done))
              .appendPattern("[[,][ ]['T']")
              .append(TIME)
              .optionalEnd()
              .parseDefaulting(ChronoField.ERA, 1));
    } catch (IllegalArgumentException e) {
      throw KeywayException.invalid(
          "date_format %s is not a java.time pattern such as dd/MM/yyyy: %s"
              .formatted(KeywayException.quote(pattern), e.getMessage()),
          e);
    }
  }
}
