package dev.keyway.expression.eval;

import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.data.convert.Conversions;
import dev.keyway.match.CommonType;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;

/** The conversions that nobody has to write: text is read as the type that its place needs. */
public final class Coercions {
  private Coercions() {}

  /** Converts without loss. A literal that does not fit is a mistake; any other value a reject. */
  public static Node to(Type type, Node node) {
    if (node.type().equals(type) || (type.equals(Type.TEXT) && node.kind() == Kind.TEXT)) {
      return node;
    }
    if (!Conversions.isPossible(node.type(), type)) {
      throw wrongType(node, type.toString());
    }
    return convert(node, type, (column, rejects) -> Conversions.convert(column, type, rejects));
  }

  /** Applies a conversion; to a literal, at once. */
  static Node convert(Node node, Type type, BiFunction<Column, Rejects, Column> conversion) {
    if (node instanceof Constant constant && constant.isLiteral()) {
      Rejects refuse =
          (row, problem) -> {
            throw KeywayException.invalid(problem);
          };
      return new Constant(conversion.apply(constant.value(), refuse), true);
    }
    return convertRows(node, type, conversion);
  }

  /** Applies a conversion to the rows that reach it, naming the column in its problems. */
  public static Node convertRows(
      Node node, Type type, BiFunction<Column, Rejects, Column> conversion) {
    String place =
        node instanceof Node.Input && !node.label().isEmpty()
            ? "in " + KeywayException.quote(node.label()) + ", "
            : "";
    return Node.of(
        type,
        List.of(node),
        rows ->
            conversion.apply(
                node.evaluate(rows), (row, problem) -> rows.reject(row, place + problem)));
  }

  public static Node toCondition(Node node) {
    boolean isUntyped =
        node.type().isUndeclared() || (node instanceof Constant && node.kind() == Kind.TEXT);
    if (node.kind() != Kind.BOOLEAN && !isUntyped) {
      throw KeywayException.invalid(
          "a condition must be true or false, but %s is %s; compare it with something"
              .formatted(describe(node), node.type()));
    }
    return to(Type.BOOLEAN, node);
  }

  /** A number. Text is read as an exact one. */
  public static Node toNumber(Node node) {
    if (node.kind() == Kind.TEXT) {
      return to(Constant.isNull(node) ? Type.INT : Type.DECIMAL, node);
    }
    if (!node.kind().isNumber()) {
      throw wrongType(node, "a number");
    }
    return node;
  }

  /** A date or a timestamp. Text is read as a timestamp. */
  public static Node toDated(Node node) {
    return node.kind().isDated() ? node : to(Type.TIMESTAMP, node);
  }

  /** Gives values that stand for each other, such as the results of a CASE, one type. */
  public static List<Node> unify(List<Node> nodes) {
    Type type = commonType(nodes);
    return nodes.stream().map(node -> retype(to(type, node), type)).toList();
  }

  /** The same values under a type that stores them the same way. */
  public static Node retype(Node node, Type type) {
    return node.type().equals(type)
        ? node
        : Node.of(type, List.of(node), rows -> node.evaluate(rows).retype(type));
  }

  private static Type commonType(List<Node> nodes) {
    Type common = null;
    for (Node node : nodes) {
      if (!(node instanceof Constant)) {
        common = common == null ? node.type() : widen(common, node);
      }
    }
    for (Node node : nodes) {
      if (node instanceof Constant constant && !Constant.isNull(node)) {
        if (common == null) {
          common = node.type();
        } else if (!fits(constant, common)) {
          common = widen(common, node);
        }
      }
    }
    return common == null ? Type.TEXT : common;
  }

  /** Whether a constant leaves a type as it is, as 0 does beside a decimal(10,2). */
  private static boolean fits(Constant constant, Type type) {
    return constant.kind() == Kind.TEXT
        ? type.kind() == Kind.TEXT || constant.as(type) != null
        : constant.kind().isNumber() && type.precision() > 0 && constant.as(type) != null;
  }

  private static Type widen(Type type, Node node) {
    Type other = node.type();
    if (type.equals(other)) {
      return type;
    }
    if (type.isUndeclared() && other.isUndeclared()) {
      return Objects.requireNonNullElse(CommonType.of(type, other), Type.TEXT);
    }
    if (type.kind() == Kind.TEXT || other.kind() == Kind.TEXT) {
      Kind typed = type.kind() == Kind.TEXT ? other.kind() : type.kind();
      return Type.of(typed == Kind.INT ? Kind.DECIMAL : typed);
    }
    if (!Conversions.isPossible(type, other)) {
      throw wrongType(node, type.toString());
    }
    // Within numbers and within dates, the later kind holds the earlier.
    return Type.of(type.kind().compareTo(other.kind()) > 0 ? type.kind() : other.kind());
  }

  static KeywayException wrongType(Node node, String wanted) {
    return KeywayException.invalid(
        "expected %s, but %s is %s".formatted(wanted, describe(node), node.type()));
  }

  public static String describe(Node node) {
    return node.label().isEmpty() ? "this value" : KeywayException.quote(node.label());
  }
}
