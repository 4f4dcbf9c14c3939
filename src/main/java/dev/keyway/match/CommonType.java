package dev.keyway.match;

import dev.keyway.data.Field;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The type of a column that takes its values from two others, as in a union or a glob. */
public final class CommonType {
  private CommonType() {}

  /**
   * A type that holds the values of both, or null if there is none. Undeclared text stays so, which
   * keeps {@code 007}, unless its file has its own spelling of numbers or dates: it is then read as
   * the other type.
   */
  public static @Nullable Type of(Type one, Type other) {
    if (one.equals(other)) {
      return one;
    }
    if (one.isUndeclared() && other.isUndeclared()) {
      return one.format().spellsAs(other.format())
          ? Type.undeclared(one.format().with(TextFormat.DayNumbers.NONE))
          : null;
    }
    if (one.isUndeclared() || other.isUndeclared()) {
      Type undeclared = one.isUndeclared() ? one : other;
      Type.Kind typed = (one.isUndeclared() ? other : one).kind();
      return undeclared.format().spellsAs(TextFormat.STANDARD) && typed != Type.Kind.TEXT
          ? undeclared
          : Type.of(typed == Type.Kind.INT ? Type.Kind.DECIMAL : typed);
    }
    if (one.kind() == Type.Kind.TEXT || other.kind() == Type.Kind.TEXT) {
      return Type.TEXT;
    }
    return Conversions.isPossible(one, other)
        ? Comparison.between(new Field("", one), new Field("", other), Set.of()).type()
        : null;
  }
}
