package dev.keyway.expression.function;

import dev.keyway.data.KeywayException;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import java.util.List;

/**
 * Functions that say how a text spells numbers or dates, as a file's settings do for its columns.
 */
enum SpellingFunctions implements Builtin {
  WITH_DECIMAL_SEPARATOR("text, separator") {
    @Override
    TextFormat format(CallArguments call) {
      String separator = call.fixedText(1);
      if (separator.length() != 1) {
        throw KeywayException.invalid("a decimal separator is '.' or ','");
      }
      return new TextFormat(separator.charAt(0), null);
    }
  },
  WITH_DATE_FORMAT("text, pattern, [int]") {
    @Override
    TextFormat format(CallArguments call) {
      String year = call.withDefault(2, Constant.of(TextFormat.FIRST_YEAR)).fixedText(2);
      if (!year.matches("\\d{4}")) {
        throw KeywayException.invalid("the first year has four digits, as 1950 has");
      }
      return new TextFormat(
          (char) 0, call.fixedText(1), Integer.parseInt(year), TextFormat.DayNumbers.NONE);
    }
  };

  private final String parameters;

  SpellingFunctions(String parameters) {
    this.parameters = parameters;
  }

  abstract TextFormat format(CallArguments call);

  @Override
  public String parameters() {
    return parameters;
  }

  @Override
  public Node bind(CallArguments call) {
    return Kernel.strict(
        call.function(),
        Type.undeclared(format(call)),
        List.of(call.get(0)),
        (in, row, out) -> out.appendFrom(in[0], row));
  }
}
