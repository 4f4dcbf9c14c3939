package dev.keyway.lookup;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A reference's column that ranks candidates, by name.
 *
 * @param nullsFirst null for the default: NULL is an open bound if the column is one, and otherwise
 *     last
 */
public record OrderBy(String column, boolean descending, @Nullable Boolean nullsFirst)
    implements Serializable {
  private static final Pattern SPELLING =
      Pattern.compile("(?is)(.*?)(?: +(asc|desc))?(?: +nulls +(first|last))?$");

  /** Reads {@code valid_from desc}, optionally with {@code nulls first} or {@code nulls last}. */
  public static OrderBy parse(String text) {
    MatchResult parts = SPELLING.matcher(text.strip()).results().findFirst().orElseThrow();
    return new OrderBy(
        ConditionSpec.unquote(parts.group(1)),
        "desc".equalsIgnoreCase(parts.group(2)),
        parts.group(3) == null ? null : parts.group(3).equalsIgnoreCase("first"));
  }

  /** Reads several texts. As in SQL, one text may list several columns. */
  public static List<OrderBy> parseAll(List<String> texts) {
    return texts.stream()
        .flatMap(text -> text.contains("\"") ? Stream.of(text) : Arrays.stream(text.split(",", -1)))
        .map(OrderBy::parse)
        .toList();
  }
}
