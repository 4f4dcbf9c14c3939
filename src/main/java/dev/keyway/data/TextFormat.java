package dev.keyway.data;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a file spells numbers and dates.
 *
 * @param decimalSeparator a point or a comma; 0 if the user did not say, which reads a point and
 *     refuses what is ambiguous
 * @param datePattern a {@code java.time} pattern, tried before ISO 8601
 * @param firstYear the first of the hundred years that the pattern's {@code yy} can mean
 */
public record TextFormat(
    char decimalSeparator, @Nullable String datePattern, int firstYear, DayNumbers dayNumbers)
    implements Serializable {
  public static final int FIRST_YEAR = 1970;
  public static final TextFormat STANDARD = new TextFormat((char) 0, null);

  /** What a number is where a date is wanted. In a workbook it is a date that lost its format. */
  public enum DayNumbers {
    NONE,
    FROM_1900,
    FROM_1904
  }

  public TextFormat {
    if (decimalSeparator != 0 && decimalSeparator != '.' && decimalSeparator != ',') {
      throw KeywayException.invalid(
          "decimal_separator is \"" + decimalSeparator + "\"; it must be \".\" or \",\"");
    }
    if (firstYear < 1000 || firstYear > 9900) {
      throw KeywayException.invalid(
          "first_year is " + firstYear + "; it must be a year from 1000 to 9900, such as 1950");
    }
    if (datePattern != null) {
      DatePatterns.withTime(datePattern, firstYear);
    }
  }

  public TextFormat(char decimalSeparator, @Nullable String datePattern) {
    this(decimalSeparator, datePattern, FIRST_YEAR, DayNumbers.NONE);
  }

  public TextFormat with(DayNumbers numbers) {
    return new TextFormat(decimalSeparator, datePattern, firstYear, numbers);
  }

  /** Whether both read all text alike, but for the day numbers of a workbook. */
  public boolean spellsAs(TextFormat other) {
    return decimalSeparator == other.decimalSeparator
        && Objects.equals(datePattern, other.datePattern)
        && firstYear == other.firstYear;
  }
}
