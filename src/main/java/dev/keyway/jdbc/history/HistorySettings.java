package dev.keyway.jdbc.history;

import dev.keyway.data.KeywayException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code mode: history} adds to the settings of a write to a table.
 *
 * @param track the columns in which a change opens a new version
 * @param tracksTheRest whether {@code track} names the columns that are not tracked
 * @param effective a column of the input, or a variable after a colon
 * @param openEnd what {@code validTo} holds in an open version, if not NULL
 * @param inclusiveEnd whether a version is still valid at its end; null if nobody has said
 * @param generate a column that gets its greatest value plus one
 */
public record HistorySettings(
    List<String> track,
    boolean tracksTheRest,
    @Nullable String effective,
    @Nullable String validFrom,
    @Nullable String validTo,
    @Nullable String openEnd,
    @Nullable String firstValidFrom,
    @Nullable String current,
    @Nullable String inferred,
    @Nullable Boolean inclusiveEnd,
    @Nullable String generate) {

  /** Refuses settings that cannot go together. */
  public HistorySettings {
    boolean isDated =
        Stream.of(effective, validFrom, validTo, openEnd, firstValidFrom, inclusiveEnd)
            .anyMatch(Objects::nonNull);
    if (isDated ? effective == null || validFrom == null || validTo == null : current == null) {
      throw KeywayException.invalid(
          "mode: history needs effective, valid_from and valid_to; for a table without dates, it needs current and none of those");
    }
  }

  /** The variable that {@code effective} names, if it names one. */
  @Nullable String effectiveVariable() {
    return effective != null && effective.startsWith(":") ? effective.substring(1) : null;
  }

  /** The columns whose values the history itself decides. */
  List<String> managed() {
    return Stream.of(validFrom, validTo, current, inferred, generate)
        .filter(Objects::nonNull)
        .toList();
  }
}
