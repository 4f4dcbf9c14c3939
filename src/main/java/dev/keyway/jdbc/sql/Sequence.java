package dev.keyway.jdbc.sql;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What numbers the new rows of a column.
 *
 * @param next the number that it gives next
 * @param restart gives the statement that makes some number the next, within the transaction
 */
public record Sequence(BigDecimal next, BigDecimal increment, UnaryOperator<String> restart) {
  /** From a result whose row holds the next number and the increment. Null if it has no row. */
  public static @Nullable Sequence of(List<List<String>> result, UnaryOperator<String> restart) {
    return result.isEmpty()
        ? null
        : new Sequence(
            new BigDecimal(result.get(0).get(0)), new BigDecimal(result.get(0).get(1)), restart);
  }
}
