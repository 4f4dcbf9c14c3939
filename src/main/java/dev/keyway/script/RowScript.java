package dev.keyway.script;

import org.apiguardian.api.API;
import org.jspecify.annotations.Nullable;

/**
 * What the class of a {@code script} step implements: it takes a row, and gives any number of rows.
 *
 * <p>The class needs a constructor without arguments. Each task makes an instance of its own and
 * calls it on one thread, but sees only some of the rows, and may be run again after a failure. So
 * a row's result should depend on that row alone.
 */
@API(status = API.Status.STABLE)
@FunctionalInterface
public interface RowScript {
  /**
   * Processes one row. It gives no row unless it calls {@link Row#emit}.
   *
   * @throws Exception to make it a bad row; nothing that it has emitted for that row then goes on
   */
  void process(Row row) throws Exception;

  /**
   * One row, valid during one call. Columns are found by name, ignoring case. Values are {@code
   * String}, {@code Boolean}, {@code Long}, {@code BigDecimal}, {@code Double}, {@code LocalDate},
   * {@code LocalTime}, {@code LocalDateTime}, {@code OffsetDateTime}, {@code UUID} or {@code
   * byte[]}, and NULL is null.
   */
  interface Row {
    /** An input column's value as it came in, in the class of its type. */
    @Nullable Object get(String column);

    /** The same, converted to one of the classes as a {@code convert} step would. */
    <T> @Nullable T get(String column, Class<T> type);

    /**
     * Gives a column of the input, or of {@code adds}, a value for the rows that are emitted from
     * now on. It is converted to the column's type, and may also be an {@code Integer}.
     *
     * @return this row
     */
    Row set(String column, @Nullable Object value);

    /**
     * Gives a row: the input's values with those that were set, and NULL in added columns that were
     * not.
     */
    void emit();
  }
}
