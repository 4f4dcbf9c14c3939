package dev.keyway.expression.syntax;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What follows a window function: {@code [IGNORE NULLS] OVER (...)}.
 *
 * @param isRange whether the frame is measured in the order's values, and not in rows
 */
public record WindowClause(
    boolean ignoresNulls,
    List<Term> partition,
    List<SortKey> order,
    boolean isRange,
    Bound start,
    Bound end)
    implements Serializable {

  /** The functions that exist only over a window. */
  public static final Set<String> FUNCTIONS =
      Set.of(
          "ROW_NUMBER",
          "RANK",
          "DENSE_RANK",
          "PERCENT_RANK",
          "CUME_DIST",
          "NTILE",
          "LAG",
          "LEAD",
          "FIRST_VALUE",
          "LAST_VALUE",
          "NTH_VALUE");

  /** An expression within the clause, and its text. */
  public record Term(Syntax syntax, String sql) implements Serializable {}

  /** An item of {@code ORDER BY}. */
  public record SortKey(Term value, boolean descending, boolean nullsFirst)
      implements Serializable {}

  /**
   * One end of a frame.
   *
   * @param direction -1 for PRECEDING, 0 for CURRENT ROW, and 1 for FOLLOWING
   * @param offset null for CURRENT ROW and UNBOUNDED
   */
  public record Bound(int direction, @Nullable Syntax offset) implements Serializable {
    static final Bound FIRST = new Bound(-1, null);
    static final Bound CURRENT = new Bound(0, null);
    static final Bound LAST = new Bound(1, null);
  }
}
