package dev.keyway.jdbc.history;

import dev.keyway.data.KeywayException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notices a table whose versions end just before the next starts, when no setting says so. Versions
 * that end where the next starts would overlap by that table's own rule.
 */
final class EndSurvey {
  private long adjoining;
  private long apart;
  private @Nullable String example;

  /** Looks at one key's versions in the table, which are in order of time. */
  void add(HistoryPlan plan, HistoryRows stored, List<HistoryVersion> versions) {
    HistoryDates dates = plan.dates();
    for (int i = 1; dates != null && i < versions.size(); i++) {
      HistoryVersion earlier = versions.get(i - 1);
      HistoryVersion later = versions.get(i);
      if (earlier.to.isAt(later.from)) {
        adjoining++;
      } else if (dates.looksInclusive(earlier.to, later.from)
          // A key that comes back as it was has most likely been away.
          && !stored.agrees(earlier.row, stored, later.row, plan.tracked())
          && apart++ == 0) {
        example =
            "%s has one that ends at %s and the next from %s"
                .formatted(stored.describe(later.row), earlier.to.text(), later.from.text());
      }
    }
  }

  /** Fails if most versions that follow another do so in that way. */
  void check(HistoryPlan plan) {
    if (apart > adjoining) {
      throw KeywayException.failed(
          "the versions in %s seem to end just before the next starts: %s; set inclusive_end: true to keep to that, or inclusive_end: false if those are gaps"
              .formatted(plan.table().name().name(), example));
    }
  }
}
