package dev.keyway.expression.function;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Choices;
import dev.keyway.expression.eval.Comparisons;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Node;
import java.util.List;
import java.util.Map;

/** Functions of any type: choices and casts. */
enum GeneralFunctions implements Builtin {
  COALESCE("value..."),
  NULLIF("value, value"),
  IIF("condition, value, value"),
  GREATEST("value..."),
  LEAST("value..."),
  CAST("value, type"),
  TRY_CAST("value, type"),
  CONVERT("type, value, [style]"),
  TRY_CONVERT("type, value");

  private static final Map<String, String> DATE_STYLES =
      Map.of(
          "23", "YYYY-MM-DD",
          "101", "MM/DD/YYYY",
          "103", "DD/MM/YYYY",
          "104", "DD.MM.YYYY",
          "105", "DD-MM-YYYY",
          "108", "HH24:MI:SS",
          "111", "YYYY/MM/DD",
          "112", "YYYYMMDD",
          "120", "YYYY-MM-DD HH24:MI:SS",
          "121", "YYYY-MM-DD HH24:MI:SS.MS");

  private final String parameters;

  GeneralFunctions(String parameters) {
    this.parameters = parameters;
  }

  @Override
  public String parameters() {
    return parameters;
  }

  @Override
  public Node bind(CallArguments call) {
    return switch (this) {
      case COALESCE -> Choices.firstKnown(call.nodes());
      case NULLIF -> Node.sharing(call.nodes(), GeneralFunctions::nullIf);
      case IIF -> Choices.firstTrue(call.nodes());
      case GREATEST -> Comparisons.extreme(name(), call.nodes(), 1);
      case LEAST -> Comparisons.extreme(name(), call.nodes(), -1);
      case CAST, TRY_CAST -> Cast.to(call.fixedText(1)).bind(call.get(0), this == TRY_CAST);
      case CONVERT, TRY_CONVERT -> convert(call, this == TRY_CONVERT);
    };
  }

  /** SQL Server's cast, whose style says how a date is spelled. */
  private static Node convert(CallArguments call, boolean tries) {
    Cast cast = Cast.to(call.fixedText(0));
    Node value = call.get(1);
    if (call.size() > 2) {
      String template = DATE_STYLES.get(call.fixedText(2));
      if (template == null) {
        throw KeywayException.invalid(
            "CONVERT has the date styles 23, 101, 103, 104, 105, 108, 111, 112, 120 and 121; use TO_CHAR or TO_DATE");
      }
      Type.Kind target = cast.type().kind();
      // Between a date and a time there is no spelling.
      if (target == Type.Kind.TEXT || !(value.kind().isDated() || value.kind() == Type.Kind.TIME)) {
        DateFunctions styled =
            target == Type.Kind.TEXT
                ? DateFunctions.TO_CHAR
                : target == Type.Kind.TIME ? DateFunctions.TO_TIME : DateFunctions.TO_TIMESTAMP;
        value =
            styled.bind(
                CallArguments.of(call.function(), styled, List.of(value, Constant.of(template))));
      }
    }
    return cast.bind(value, tries);
  }

  private static Node nullIf(List<Node> values) {
    Node isEqual = Comparisons.compare("=", values.get(0), values.get(1));
    return Choices.firstTrue(List.of(isEqual, Constant.NULL, values.get(0)));
  }
}
