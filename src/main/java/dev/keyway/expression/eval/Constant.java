package dev.keyway.expression.eval;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import org.jspecify.annotations.Nullable;

/** A value that is the same in every row. */
public final class Constant implements Node {
  public static final Constant NULL = new Constant(Value.text(null).repeat(1), true);

  private final Column value;
  private final boolean isLiteral;
  private volatile Column repeated;

  public Constant(Column value, boolean isLiteral) {
    this.value = value;
    this.isLiteral = isLiteral;
    repeated = value;
  }

  public static Constant of(long value) {
    return new Constant(Column.of(Type.INT, value), true);
  }

  public static Constant of(String value) {
    return new Constant(Column.of(Type.TEXT, value), true);
  }

  /** Whether a node is a NULL that has no type of its own. */
  static boolean isNull(Node node) {
    return node instanceof Constant constant
        && constant.kind() == Type.Kind.TEXT
        && constant.value.isNull(0);
  }

  /** A column of one row. */
  public Column value() {
    return value;
  }

  /** Whether it was written in the expression, and so is the same in every run. */
  public boolean isLiteral() {
    return isLiteral;
  }

  /** The value in another type, or null if it does not fit. */
  public @Nullable Constant as(Type type) {
    FailedRows failures = new FailedRows(1, (row, problem) -> {});
    Column converted = Conversions.convert(value, type, failures);
    return failures.isEmpty() ? new Constant(converted, isLiteral) : null;
  }

  @Override
  public Type type() {
    return value.type();
  }

  @Override
  public String label() {
    return value.isNull(0) ? "NULL" : requireNonNull(value.text(0));
  }

  @Override
  public Column evaluate(SelectedRows rows) {
    Column column = repeated;
    if (column.size() != rows.size()) {
      column = value.gather(new int[rows.size()], rows.size());
      repeated = column;
    }
    return column;
  }
}
