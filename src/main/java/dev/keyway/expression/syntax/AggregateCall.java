package dev.keyway.expression.syntax;

import dev.keyway.expression.syntax.Syntax.Call;
import dev.keyway.expression.syntax.Syntax.Operation;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call of an aggregate function, with its DISTINCT and its FILTER. */
public record AggregateCall(
    String function, List<Syntax> arguments, boolean isDistinct, @Nullable Syntax filter) {
  public static final Set<String> FUNCTIONS =
      Set.of(
          "COUNT",
          "COUNT_BIG",
          "SUM",
          "AVG",
          "MIN",
          "MAX",
          "BOOL_AND",
          "BOOL_OR",
          "EVERY",
          "STRING_AGG",
          "VAR_SAMP",
          "VAR_POP",
          "VARIANCE",
          "VAR",
          "VARP",
          "STDDEV_SAMP",
          "STDDEV_POP",
          "STDDEV",
          "STDEV",
          "STDEVP");

  /** The call that some syntax is, or null. */
  public static @Nullable AggregateCall recognise(Syntax syntax) {
    Syntax inner = syntax;
    Syntax filter = null;
    boolean isDistinct = false;
    if (inner instanceof Operation operation && operation.operator().equals("FILTER")) {
      filter = operation.operands().get(1);
      inner = operation.operands().get(0);
    }
    if (inner instanceof Operation operation && operation.operator().equals("DISTINCT")) {
      isDistinct = true;
      inner = operation.operands().get(0);
    }
    return inner instanceof Call call && FUNCTIONS.contains(call.name())
        ? new AggregateCall(call.name(), call.arguments(), isDistinct, filter)
        : null;
  }
}
