package dev.keyway.step;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** The most rows that may go wrong in some way: a count, or a percentage of all rows. */
public record RowLimit(BigDecimal amount, boolean isPercentage) implements Serializable {
  private static final Pattern SPELLING = Pattern.compile("\\d{1,18}|\\d{1,3}(\\.\\d{1,9})? ?%");

  /** Reads {@code 100} or {@code 2.5%}. */
  public static RowLimit parse(String text) {
    if (!SPELLING.matcher(text).matches()) {
      throw KeywayException.invalid(
          KeywayException.quote(text)
              + " is neither a count such as 100 nor a percentage such as 2.5%");
    }
    return new RowLimit(new BigDecimal(text.replace("%", "").strip()), text.endsWith("%"));
  }

  /** Whether so many rows, out of a total, are more than the limit. */
  public boolean isExceeded(long rows, long total) {
    BigDecimal most =
        isPercentage ? amount.multiply(BigDecimal.valueOf(total)).movePointLeft(2) : amount;
    return BigDecimal.valueOf(rows).compareTo(most) > 0;
  }

  @Override
  public String toString() {
    return amount.toPlainString() + (isPercentage ? "%" : "");
  }
}
