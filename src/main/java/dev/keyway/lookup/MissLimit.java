package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.step.Counters;
import dev.keyway.step.RowLimit;
import java.io.Serializable;
import java.math.BigDecimal;

/** A lookup's {@code max_missing}: the most rows that may find no match. */
public record MissLimit(RowLimit most) implements Serializable {
  public MissLimit(BigDecimal amount, boolean isPercentage) {
    this(new RowLimit(amount, isPercentage));
  }

  /** Reads {@code 100} or {@code 2.5%}. */
  public static MissLimit parse(String text) {
    return new MissLimit(RowLimit.parse(text));
  }

  /** Throws if a lookup's counts pass the limit. */
  public void check(StepCounts counts) {
    long missing = counts.count(Counters.MISSING);
    long rows = missing + counts.count(Counters.MATCHED);
    if (most.isExceeded(missing, rows)) {
      throw KeywayException.failed(
          "%s of %s rows found no match, more than max_missing: %s allows; mend the keys or the reference, or raise the limit"
              .formatted(missing, rows, most));
    }
  }

  @Override
  public String toString() {
    return most.toString();
  }
}
