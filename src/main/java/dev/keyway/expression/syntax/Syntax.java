package dev.keyway.expression.syntax;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression as it was written, with its variables filled in and no types yet. */
public sealed interface Syntax extends Serializable {
  /** What a message adds where a name may have been meant as text. */
  String TEXT_HINT = "Text needs single quotes, which YAML keeps only inside others: \"'N'\".";

  /** Where it starts in the text, from 0. */
  int position();

  /** A column. */
  record Name(String name, int position) implements Syntax {}

  /** A literal, or the value of a variable. */
  record Fixed(Value value, boolean isLiteral, int position) implements Syntax {
    static Fixed text(@Nullable String text, int position) {
      return new Fixed(Value.text(text), true, position);
    }
  }

  /** A function, whose name is in upper case. */
  record Call(String name, List<Syntax> arguments, int position) implements Syntax {}

  /** An operator, such as {@code +}, {@code NOT IN} or {@code CASE}. */
  record Operation(String operator, List<Syntax> operands, int position) implements Syntax {}

  /** A function over a window. */
  record Over(Syntax function, WindowClause window, int position) implements Syntax {}

  /** A mistake at a position of an expression. */
  static KeywayException mistake(String sql, int position, String problem) {
    return KeywayException.invalid(
        KeywayException.quote(sql) + ", at character " + (position + 1) + ": " + problem);
  }
}
