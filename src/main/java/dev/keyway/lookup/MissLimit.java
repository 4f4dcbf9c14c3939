package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.step.Counters;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** The most rows that may find no match: a count, or a percentage of the rows looked up. */
public record MissLimit(BigDecimal amount, boolean isPercentage) implements Serializable {
  private static final Pattern SPELLING = Pattern.compile("\\d{1,18}|\\d{1,3}(\\.\\d{1,9})? ?%");

  /** Reads {@code 100} or {@code 2.5%}. */
  public static MissLimit parse(String text) {
    if (!SPELLING.matcher(text).matches()) {
      throw KeywayException.invalid(
          KeywayException.quote(text)
              + " is neither a count such as 100 nor a percentage such as 2.5%");
    }
    return new MissLimit(new BigDecimal(text.replace("%", "").strip()), text.endsWith("%"));
  }

  /** Throws if a lookup's counts pass the limit. */
  public void check(StepCounts stepCounts) {
    long missing = stepCounts.count(Counters.MISSING);
    long rows = missing + stepCounts.count(Counters.MATCHED);
    BigDecimal most =
        isPercentage ? amount.multiply(BigDecimal.valueOf(rows)).movePointLeft(2) : amount;
    if (BigDecimal.valueOf(missing).compareTo(most) > 0) {
      throw KeywayException.failed(
          "%s of %s rows found no match, more than max_missing: %s allows; mend the keys or the reference, or raise the limit"
              .formatted(missing, rows, this));
    }
  }

  @Override
  public String toString() {
    return amount.toPlainString() + (isPercentage ? "%" : "");
  }
}
