package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.eval.Choices;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Comparisons;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Logic;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.SelectedRows;
import dev.keyway.expression.eval.Texts;
import java.util.List;

/** The table of operators. */
public final class Operators {
  private Operators() {}

  public static Node bind(String operator, List<Node> operands) {
    if (operator.startsWith("NOT ") || operator.startsWith("IS NOT ")) {
      return Logic.not(bind(operator.replace("NOT ", ""), operands));
    }
    Node first = operands.get(0);
    return switch (operator) {
      case "+", "-", "*", "/", "%" -> Arithmetic.bind(operator, operands);
      case "=", "<>", "<", "<=", ">", ">=" -> Comparisons.compare(operator, first, operands.get(1));
      case "IS DISTINCT FROM" -> Comparisons.isDistinct(first, operands.get(1));
      case "IN" -> Node.sharing(operands, Comparisons::in);
      case "BETWEEN ASYMMETRIC" -> Node.sharing(operands, Comparisons::between);
      case "AND" -> Logic.and(operands);
      case "OR" -> Logic.or(operands);
      case "NOT" -> Logic.not(first);
      case "IS NULL", "IS UNKNOWN" -> Logic.isNull(first);
      case "IS TRUE" -> Logic.isTrue(first);
      case "IS FALSE" -> Logic.isTrue(Logic.not(first));
      case "CASE" -> Choices.firstTrue(operands);
      case "LIKE", "ILIKE" -> Like.bind(operator, texts(operands));
      case "||" -> concatenate(operands);
      case "INTERVAL" -> Interval.of(operands);
      case "ROW" -> throw KeywayException.invalid("expected one value here, not a list");
      default -> throw KeywayException.invalid(operator + " cannot be used here");
    };
  }

  private static List<Node> texts(List<Node> operands) {
    return operands.stream().map(operand -> Coercions.to(Type.TEXT, operand)).toList();
  }

  private static Node concatenate(List<Node> operands) {
    boolean isBytes = operands.stream().allMatch(operand -> operand.kind() == Kind.BYTES);
    return new Joined(
        Kernel.strict(
            "||",
            isBytes ? Type.BYTES : Type.TEXT,
            isBytes ? operands : texts(operands),
            (in, row, out) -> Texts.join(in, row, false, out)));
  }

  /** The result of {@code ||}. Databases rank it differently, so arithmetic refuses it. */
  record Joined(Node text) implements Node {
    @Override
    public Type type() {
      return text.type();
    }

    @Override
    public Column evaluate(SelectedRows rows) {
      return text.evaluate(rows);
    }
  }
}
