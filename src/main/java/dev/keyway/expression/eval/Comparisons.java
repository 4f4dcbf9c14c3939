package dev.keyway.expression.eval;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.match.Comparison;
import dev.keyway.match.Keys;
import dev.keyway.match.hash.KeyTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Everything that compares values, by the one rule of {@link Comparison}. */
public final class Comparisons {
  private Comparisons() {}

  public static Node compare(String symbol, Node left, Node right) {
    boolean ifLess = symbol.contains("<");
    boolean ifEqual = symbol.contains("=");
    boolean ifGreater = symbol.contains(">");
    if (ifLess != ifGreater) {
      requireOrder(List.of(left, right));
    }
    Comparison rule = rule(left, right);
    int outcomes = (ifLess ? 1 : 0) | (ifEqual ? 2 : 0) | (ifGreater ? 4 : 0);
    if (left.kind() != right.kind()
        && left.kind().isNumber()
        && right.kind().isNumber()
        && (left.kind() == Kind.DOUBLE || right.kind() == Kind.DOUBLE)) {
      List<Node> sides = List.of(left, right);
      return Node.of(
          Type.BOOLEAN, sides, rows -> compare(align(rule, rows.evaluate(sides), rows), outcomes));
    }
    List<Node> sides = List.of(prepare(rule, left), prepare(rule, right));
    return Node.of(Type.BOOLEAN, sides, rows -> compare(rows.evaluate(sides), outcomes));
  }

  /**
   * Doubles beside exact numbers. Where it is the same, the exact side converts, which is faster.
   */
  private static Column[] align(Comparison rule, Column[] sides, Rejects rejects) {
    boolean asDoubles = fitsDoubles(sides[0]) && fitsDoubles(sides[1]);
    Comparison chosen = asDoubles ? Comparison.of(Type.DOUBLE) : rule;
    return new Column[] {chosen.prepare(sides[0], rejects), chosen.prepare(sides[1], rejects)};
  }

  /** Whether each value is what a finite double prints as. Any number of 15 digits is. */
  private static boolean fitsDoubles(Column numbers) {
    boolean isDouble = numbers.type().kind() == Kind.DOUBLE;
    long limit = Decimals.powerOfTen(15);
    for (int row = 0; row < numbers.size(); row++) {
      long digits = numbers.getLong(row);
      if (isDouble
          ? !Double.isFinite(numbers.getDouble(row))
          : numbers.isWide(row) || digits >= limit || digits <= -limit) {
        return false;
      }
    }
    return true;
  }

  /** Takes the result for less, equal and greater as three bits, which spares a branch a row. */
  private static Column compare(Column[] sides, int outcomes) {
    Column left = sides[0];
    Column right = sides[1];
    Kind kind = left.type().kind();
    boolean isExact = kind == Kind.INT || kind == Kind.DECIMAL;
    ColumnBuilder out = new ColumnBuilder(Type.BOOLEAN, left.size());
    for (int row = 0; row < left.size(); row++) {
      if (left.isNull(row) || right.isNull(row)) {
        out.appendNull();
      } else {
        int order = isExact ? Exact.compare(left, right, row) : left.compare(row, right, row);
        out.appendLong((outcomes >> (Integer.signum(order) + 1)) & 1);
      }
    }
    return out.build();
  }

  public static Node isDistinct(Node left, Node right) {
    Comparison rule = rule(left, right);
    return Kernel.lenient(
        "IS DISTINCT FROM",
        Type.BOOLEAN,
        List.of(prepare(rule, left), prepare(rule, right)),
        (in, row, out) -> out.appendBoolean(!in[0].same(row, in[1], row)));
  }

  public static Node between(List<Node> operands) {
    return Logic.and(
        List.of(
            compare(">=", operands.get(0), operands.get(1)),
            compare("<=", operands.get(0), operands.get(2))));
  }

  /** Whether the first operand is among the others. Constants are found by hash. */
  public static Node in(List<Node> operands) {
    Node value = operands.get(0);
    Map<Comparison, KeyTable> sets = new LinkedHashMap<>();
    List<Node> tests = new ArrayList<>();
    for (Node item : operands.subList(1, operands.size())) {
      Comparison rule = rule(value, item);
      if (prepare(rule, item) instanceof Constant constant && !constant.value().isNull(0)) {
        sets.computeIfAbsent(rule, unused -> new KeyTable(16)).add(encode(constant.value()));
      } else {
        tests.add(compare("=", value, item));
      }
    }
    sets.forEach((rule, set) -> tests.add(0, isAmong(prepare(rule, value), set)));
    return tests.size() == 1 ? tests.get(0) : Logic.or(tests);
  }

  /** GREATEST or LEAST, which pass over NULL. */
  public static Node extreme(String name, List<Node> operands, int direction) {
    requireOrder(operands);
    return Node.sharing(
        Coercions.unify(operands),
        values -> {
          int count = values.size();
          List<Node> both = new ArrayList<>(values);
          values.forEach(value -> both.add(prepare(Comparison.of(value.type()), value)));
          return Kernel.lenient(
              name,
              values.get(0).type(),
              both,
              (in, row, out) -> {
                int best = count;
                for (int i = count + 1; i < in.length; i++) {
                  if (in[best].isNull(row)
                      || (!in[i].isNull(row)
                          && in[i].compare(row, in[best], row) * direction > 0)) {
                    best = i;
                  }
                }
                out.appendFrom(in[best - count], row);
              });
        });
  }

  /** Refuses to order values as text when nothing says that they are text. */
  public static void requireOrder(List<Node> nodes) {
    Node column = nodes.stream().filter(node -> node.type().isUndeclared()).findAny().orElse(null);
    if (column != null && nodes.stream().allMatch(node -> isInDoubt(node, column.type()))) {
      throw KeywayException.invalid(
          Coercions.describe(column)
              + " has no declared type, so 9 would sort after 10; give it one, even text, under"
              + " types");
    }
  }

  /**
   * Undeclared text, a variable that spells a number, or a date where the file has its own form.
   */
  private static boolean isInDoubt(Node node, Type beside) {
    if (node instanceof Constant constant && node.kind() == Kind.TEXT && !Constant.isNull(node)) {
      return (!constant.isLiteral() && constant.as(Type.DECIMAL) != null)
          || (beside.format().datePattern() != null && constant.as(Type.TIMESTAMP) != null);
    }
    return node.type().isUndeclared();
  }

  private static Comparison rule(Node left, Node right) {
    if (standsForDouble(left, right) || standsForDouble(right, left)) {
      return Comparison.of(Type.DOUBLE);
    }
    return Comparison.between(side(left, "the left side"), side(right, "the right side"), Set.of());
  }

  private static Field side(Node node, String otherwise) {
    return new Field(node.label().isEmpty() ? otherwise : node.label(), node.type());
  }

  /** Whether an exact constant is what some double prints as, so comparing doubles is the same. */
  private static boolean standsForDouble(Node exact, Node other) {
    return other.kind() == Kind.DOUBLE
        && exact.kind().isNumber()
        && exact instanceof Constant constant
        && fitsDoubles(constant.value());
  }

  private static Node prepare(Comparison rule, Node node) {
    return Coercions.convert(node, rule.type(), rule::prepare);
  }

  private static Column encode(Column values) {
    return Keys.encodeExactly(Batch.of(values));
  }

  private static Node isAmong(Node value, KeyTable set) {
    return Node.of(
        Type.BOOLEAN,
        List.of(value),
        rows -> {
          Column values = value.evaluate(rows);
          int[] found = set.find(encode(values));
          ColumnBuilder out = new ColumnBuilder(Type.BOOLEAN, found.length);
          for (int row = 0; row < found.length; row++) {
            if (values.isNull(row)) {
              out.appendNull();
            } else {
              out.appendBoolean(found[row] != KeyTable.NONE);
            }
          }
          return out.build();
        });
  }
}
