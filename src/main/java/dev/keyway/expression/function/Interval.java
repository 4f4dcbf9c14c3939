package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.SelectedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Amounts of time on their way to a date, and the rest of + and - on dates. Never a column. */
public record Interval(List<Unit> units, List<Node> amounts) implements Node {
  public static final String MISPLACED =
      "an INTERVAL can only be added to a date or a time, or taken from one";

  /** From amounts and units in turn. */
  static Interval of(List<Node> parts) {
    List<Unit> units = new ArrayList<>();
    List<Node> amounts = new ArrayList<>();
    for (int i = 0; i < parts.size(); i += 2) {
      amounts.add(parts.get(i));
      units.add(unit(parts.get(i + 1).label()));
    }
    return new Interval(units, amounts);
  }

  private static Unit unit(String written) {
    if (written.matches("(?i)[ywm]")) {
      throw KeywayException.invalid(
          "the unit "
              + KeywayException.quote(written)
              + " means one thing to PostgreSQL and another to SQL Server; spell it out");
    }
    return Unit.named(written);
  }

  /** Arithmetic in which one side is an interval. */
  static Node apply(String symbol, Node left, Node right) {
    if (left instanceof Interval && !(right instanceof Interval) && !symbol.equals("-")) {
      return apply(symbol, right, left);
    }
    if (left instanceof Interval || !(right instanceof Interval interval)) {
      throw KeywayException.invalid(MISPLACED);
    }
    if (symbol.equals("*")) {
      return interval.times(Coercions.to(Type.INT, left));
    }
    Interval signed = symbol.equals("-") ? interval.times(Constant.of(-1)) : interval;
    Node result = left.kind() == Kind.TIME ? left : Coercions.toDated(left);
    for (int i = 0; i < signed.units.size(); i++) {
      result = add(signed.units.get(i), signed.amounts.get(i), result);
    }
    return result;
  }

  /** A date plus or minus days, or the days between two dates. */
  static Node applyDays(String symbol, Node left, Node right) {
    boolean isDays =
        right.kind() == Kind.TEXT
            && right instanceof Constant text
            && text.as(Type.DATE) == null
            && text.as(Type.INT) != null;
    if (symbol.equals("-") && !isDays && (right.kind().isDated() || right.kind() == Kind.TEXT)) {
      if (Stream.of(left, right)
          .anyMatch(side -> side.kind() != Kind.DATE && side.kind() != Kind.TEXT)) {
        throw KeywayException.invalid(
            "only a date can be taken from a date; use DATEDIFF(unit, from, to) or DATEADD(unit, n, from)");
      }
      return Kernel.strict(
          symbol,
          Type.INT,
          List.of(Coercions.to(Type.DATE, left), Coercions.to(Type.DATE, right)),
          (in, row, out) -> out.appendLong(in[0].getLong(row) - in[1].getLong(row)));
    }
    Node date = left.kind().isDated() ? left : right;
    Node other = left.kind().isDated() ? right : left;
    if (other.kind() == Kind.TIME && date.kind() == Kind.DATE && symbol.equals("+")) {
      return add(Unit.NANOSECOND, Coercions.retype(other, Type.INT), date);
    }
    return apply(
        symbol, date, new Interval(List.of(Unit.DAY), List.of(Coercions.to(Type.INT, other))));
  }

  /** A moment so many units later. A date becomes a timestamp if the unit is less than a day. */
  static Node add(Unit unit, Node amount, Node moment) {
    unit.lengthFor(moment);
    return Kernel.strict(
        "DATEADD",
        moment.kind() == Kind.DATE && unit.isWithinDay() ? Type.TIMESTAMP : moment.type(),
        List.of(Constant.of(unit.name().toLowerCase(Locale.ROOT)), amount, moment),
        (in, row, out) -> unit.add(in[1].getLong(row), in[2], row, out));
  }

  private Interval times(Node factor) {
    if (amounts.size() > 1 && !(factor instanceof Constant)) {
      throw KeywayException.invalid("only an INTERVAL of one unit can be multiplied by a column");
    }
    return new Interval(
        units, amounts.stream().map(amount -> Arithmetic.bind("*", amount, factor)).toList());
  }

  @Override
  public Type type() {
    throw KeywayException.invalid(MISPLACED);
  }

  @Override
  public Column evaluate(SelectedRows rows) {
    throw KeywayException.invalid(MISPLACED);
  }
}
