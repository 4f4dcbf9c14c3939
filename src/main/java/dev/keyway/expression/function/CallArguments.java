package dev.keyway.expression.function;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The arguments of one call, converted to the types of the function's parameters. */
public record CallArguments(String function, List<Node> nodes) {
  public static CallArguments of(String name, Builtin function, List<Node> written) {
    return of(name, function.parameters(), written);
  }

  /** Takes the parameters as {@link Builtin#parameters} spells them. */
  public static CallArguments of(String name, String signature, List<Node> written) {
    List<String> parameters = signature.isEmpty() ? List.of() : List.of(signature.split(", ", -1));
    long fewest = parameters.stream().filter(parameter -> !parameter.startsWith("[")).count();
    int count = written.size();
    if (count < fewest || (count > parameters.size() && !signature.endsWith("..."))) {
      throw KeywayException.invalid(
          "%s takes (%s), not %s argument%s"
              .formatted(name, signature, count, count == 1 ? "" : "s"));
    }
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      nodes.add(convert(parameters.get(Math.min(i, parameters.size() - 1)), written.get(i)));
    }
    return new CallArguments(name, nodes);
  }

  private static Node convert(String parameter, Node node) {
    return switch (parameter.replace("[", "").replace("]", "").replace("...", "")) {
      case "text" -> Coercions.to(Type.TEXT, node);
      case "int" -> Coercions.to(Type.INT, node);
      case "double" -> Coercions.to(Type.DOUBLE, node);
      case "number" -> Coercions.toNumber(node);
      case "date" -> Coercions.toDated(node);
      case "date or time" -> node.kind() == Type.Kind.TIME ? node : Coercions.toDated(node);
      default -> node;
    };
  }

  public int size() {
    return nodes.size();
  }

  public Node get(int position) {
    return nodes.get(position);
  }

  /** These arguments, with a value for the one at a position if the call ends just before it. */
  public CallArguments withDefault(int position, Node value) {
    return size() > position
        ? this
        : new CallArguments(function, Stream.concat(nodes.stream(), Stream.of(value)).toList());
  }

  /** An argument that must be known before any row is read, such as a unit or a pattern. */
  public String fixedText(int position) {
    if (get(position) instanceof Constant constant && !constant.value().isNull(0)) {
      return constant.label();
    }
    throw KeywayException.invalid(
        "argument %s of %s must be a literal or a parameter".formatted(position + 1, function));
  }

  /** The call, which is NULL wherever an argument is. */
  Node compute(Type type, Kernel kernel) {
    return Kernel.strict(function, type, nodes, kernel);
  }
}
