package dev.keyway.expression.aggregate;

import dev.keyway.data.Type;
import dev.keyway.expression.eval.Node;

/**
 * One of the few ways of folding values from which all aggregate functions are made. It passes over
 * NULL.
 *
 * @param separator what {@code JOIN} puts between its values
 */
public record Fold(Operation operation, Node value, boolean isDistinct, String separator) {
  /** What it does with the values. */
  public enum Operation {
    COUNT,
    SUM,
    MIN,
    MAX,
    JOIN
  }

  /** The type of its result. An exact sum is a decimal, which cannot overflow. */
  public Type type() {
    return switch (operation) {
      case COUNT -> Type.INT;
      case SUM -> value.kind() == Type.Kind.DOUBLE ? Type.DOUBLE : Type.DECIMAL;
      case MIN, MAX -> value.type();
      case JOIN -> Type.TEXT;
    };
  }

  /** Starts folding groups. */
  Accumulator start() {
    return switch (operation) {
      case COUNT -> new Count();
      case SUM -> value.kind() == Type.Kind.DOUBLE ? new DoubleSum() : new ExactSum();
      case MIN, MAX ->
          ExactExtreme.KINDS.contains(value.kind())
              ? new ExactExtreme(value.type(), direction())
              : new Extreme(value.type(), direction());
      case JOIN -> new StringAgg(separator);
    };
  }

  /** 1 for {@code MAX}, and -1 for {@code MIN}. */
  public int direction() {
    return operation == Operation.MAX ? 1 : -1;
  }
}
