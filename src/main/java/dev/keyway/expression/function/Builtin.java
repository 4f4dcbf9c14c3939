package dev.keyway.expression.function;

import dev.keyway.expression.eval.Node;

/** A function that expressions can call. */
public interface Builtin {
  /** Its name, in upper case. */
  String name();

  /**
   * Its parameters, as messages show them and {@link CallArguments} converts them: {@code text,
   * int, [int]}. Brackets mark an optional one, and {@code ...} one that may repeat.
   */
  String parameters();

  Node bind(CallArguments arguments);
}
