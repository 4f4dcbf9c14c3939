package dev.keyway.expression.function;

import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import java.util.List;

/** Functions that take a value out of JSON text. Both give NULL where the path leads nowhere. */
enum JsonFunctions implements Builtin {
  /** A string, a number or a boolean, as text; NULL for an object or an array. */
  JSON_VALUE,
  /** An object or an array, as JSON text; NULL for anything else. */
  JSON_QUERY;

  @Override
  public String parameters() {
    return "text, path";
  }

  @Override
  public Node bind(CallArguments call) {
    JsonPath path = JsonPath.parse(call.fixedText(1));
    boolean wantsScalar = this == JSON_VALUE;
    // Like a file's column, the result is read as whatever it is compared with.
    return Kernel.strict(
        call.function(),
        wantsScalar ? Type.undeclared(TextFormat.STANDARD) : Type.TEXT,
        List.of(call.get(0)),
        (in, row, out) -> out.append(path.find(in[0].getString(row), wantsScalar)));
  }
}
