package dev.keyway.match;

import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.data.convert.Conversions;
import java.io.Serializable;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The one rule of comparison, for one pair of columns. After {@link #prepare}, {@link
 * Column#compare} orders the two sides' values and {@link Keys} gives equal ones the same bytes.
 *
 * @param type what both sides are read as: exact numbers as decimals, a date as midnight
 */
public record Comparison(Type type, Set<Ignore> ignore, boolean isVerbatim)
    implements Serializable {
  /**
   * Takes values as they stand, for telling apart what a database might: text counts byte for byte.
   */
  public static final Comparison VERBATIM = new Comparison(Type.BYTES, Set.of(), true);

  public Comparison {
    ignore = Set.copyOf(ignore);
  }

  /** How a column's values compare with each other. */
  public static Comparison of(Type type) {
    return between(new Field("", type), new Field("", type), Set.of());
  }

  /** How two columns compare. Throws {@code invalid} if they cannot. */
  public static Comparison between(Field left, Field right, Set<Ignore> ignore) {
    Kind one = left.type().kind();
    Kind other = right.type().kind();
    if (!Conversions.isPossible(left.type(), right.type())) {
      throw KeywayException.invalid(
          "\"%s\" is %s and \"%s\" is %s, which cannot be compared; convert one of them"
              .formatted(left.name(), left.type(), right.name(), right.type()));
    }
    Kind kind;
    if (one == other) {
      kind = one;
    } else if (one == Kind.TEXT || other == Kind.TEXT) {
      Kind typed = one == Kind.TEXT ? other : one;
      kind = typed == Kind.DATE ? Kind.TIMESTAMP : typed;
    } else if (one.isDated()) {
      kind =
          one == Kind.TIMESTAMPTZ || other == Kind.TIMESTAMPTZ ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP;
    } else {
      kind = Kind.DECIMAL;
    }
    return new Comparison(
        Type.of(kind == Kind.INT ? Kind.DECIMAL : kind),
        kind == Kind.TEXT ? ignore : Set.of(),
        false);
  }

  /** Equal for equal comparisons. */
  @Override
  public String toString() {
    return type + " ignoring " + new TreeSet<>(ignore) + (isVerbatim ? ", verbatim" : "");
  }

  /** The same comparison, overlooking more. */
  Comparison ignoring(Set<Ignore> more) {
    return new Comparison(
        type,
        Stream.concat(ignore.stream(), more.stream()).collect(Collectors.toSet()),
        isVerbatim);
  }

  /** One side's values as they are compared. Text that is not of the type is rejected. */
  public Column prepare(Column column, Rejects rejects) {
    if (type.kind() == Kind.TEXT) {
      return ignore.isEmpty() && column.isKnownBareAscii()
          ? column
          : TextFolding.fold(column, ignore);
    }
    boolean isReady =
        isVerbatim || (type.kind() == Kind.DECIMAL && column.type().kind() == Kind.INT);
    return isReady ? column : Conversions.convert(column, type, rejects);
  }
}
