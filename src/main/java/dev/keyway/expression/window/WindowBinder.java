package dev.keyway.expression.window;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.expression.Computation;
import dev.keyway.expression.ExpressionPlanner;
import dev.keyway.expression.NameScope;
import dev.keyway.expression.aggregate.AggregateBinder;
import dev.keyway.expression.aggregate.Fold;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Exact;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.function.Arithmetic;
import dev.keyway.expression.function.CallArguments;
import dev.keyway.expression.function.Interval;
import dev.keyway.expression.syntax.AggregateCall;
import dev.keyway.expression.syntax.Syntax;
import dev.keyway.expression.syntax.WindowClause;
import dev.keyway.match.Order;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gives the window functions of one computed column their types, frames and kernels. */
final class WindowBinder implements NameScope {
  /** More rows than there can be, and few enough to add to a position. */
  private static final long FARTHEST = 1L << 60;

  private final Windows windows;
  private final String column;
  private final NameScope row;

  /** Plans what stands inside a window function. */
  private final ExpressionPlanner planner;

  WindowBinder(Windows windows, Schema input, Computation computation) {
    this.windows = windows;
    column = computation.name();
    row = NameScope.of(input);
    planner = new ExpressionPlanner(computation.sql(), row);
  }

  @Override
  public Node column(String name) {
    return row.column(name);
  }

  @Override
  public Node aggregate(AggregateCall call) {
    throw KeywayException.invalid(
        call.function()
            + " works on many rows, so it needs OVER (...), or belongs in an aggregate step");
  }

  @Override
  public Node window(Syntax.Over over) {
    WindowClause clause = over.window();
    Window window =
        windows.window(
            clause.partition().stream().mapToInt(this::prepare).distinct().toArray(),
            clause.order().stream()
                .map(key -> new Order(prepare(key.value()), key.descending(), key.nullsFirst()))
                .toList());
    Frame frame = new Frame(edge(clause, clause.start()), edge(clause, clause.end()));
    AggregateCall aggregate = AggregateCall.recognise(over.function());
    if (aggregate != null) {
      return new AggregateBinder(planner, fold -> windows.add(window, fold(fold, frame), column))
          .bind(aggregate);
    }
    if (!(over.function() instanceof Syntax.Call call)
        || !WindowClause.FUNCTIONS.contains(call.name())) {
      throw KeywayException.invalid(
          "OVER must follow an aggregate function, or one of "
              + String.join(", ", new TreeSet<>(WindowClause.FUNCTIONS))
              + ". Only an aggregate takes DISTINCT or FILTER");
    }
    return windows.add(window, bind(call, frame, clause.ignoresNulls()), column);
  }

  private int prepare(WindowClause.Term term) {
    return windows.prepare(planner.plan(term.syntax()), term.sql(), column);
  }

  private int prepare(Node value) {
    return windows.prepare(value, "", column);
  }

  private WindowFunction fold(Fold fold, Frame frame) {
    if (fold.isDistinct()) {
      throw KeywayException.invalid(
          "a window does not take DISTINCT; use an aggregate step, and look its result up");
    }
    return FrameFold.over(frame, fold, prepare(fold.value()));
  }

  private WindowFunction bind(Syntax.Call call, Frame frame, boolean ignoresNulls) {
    String name = call.name();
    List<Node> written = call.arguments().stream().map(planner::plan).toList();
    String parameters =
        switch (name) {
          case "NTILE" -> "int";
          case "LAG", "LEAD" -> "value, [int], [value]";
          case "FIRST_VALUE", "LAST_VALUE" -> "value";
          case "NTH_VALUE" -> "value, int";
          default -> "";
        };
    CallArguments arguments = CallArguments.of(name, parameters, written);
    return switch (name) {
      case "ROW_NUMBER" -> Rankings.rowNumber();
      case "RANK" -> Rankings.rank();
      case "DENSE_RANK" -> Rankings.denseRank();
      case "PERCENT_RANK" -> Rankings.percentRank();
      case "CUME_DIST" -> Rankings.cumulativeShare();
      case "NTILE" -> Rankings.tile(count(arguments.get(0), 1, "the number of tiles"));
      case "LAG", "LEAD" -> neighbour(arguments.withDefault(1, Constant.of(1)), ignoresNulls);
      default -> {
        Node value = arguments.get(0);
        long nth =
            name.equals("NTH_VALUE")
                ? count(arguments.get(1), 1, "the row's number")
                : name.equals("FIRST_VALUE") ? 1 : -1;
        yield new NthValue.Spec(value.type(), prepare(value), frame, nth, ignoresNulls, -1)
            .function();
      }
    };
  }

  private WindowFunction neighbour(CallArguments arguments, boolean ignoresNulls) {
    long distance = count(arguments.get(1), 0, "the offset");
    boolean hasFallback = arguments.size() > 2;
    List<Node> values =
        hasFallback
            ? Coercions.unify(List.of(arguments.get(0), arguments.get(2)))
            : List.of(arguments.get(0));
    Frame frame;
    long nth;
    if (distance == 0) {
      frame = new Frame(Frame.rowsAway(0), Frame.rowsAway(0));
      nth = 1;
    } else if (arguments.function().equals("LAG")) {
      frame = new Frame(Frame.UNBOUNDED, Frame.rowsAway(-1));
      nth = -distance;
    } else {
      frame = new Frame(Frame.rowsAway(1), Frame.UNBOUNDED);
      nth = distance;
    }
    return new NthValue.Spec(
            values.get(0).type(),
            prepare(values.get(0)),
            frame,
            nth,
            ignoresNulls,
            hasFallback ? prepare(values.get(1)) : -1)
        .function();
  }

  /** A number of rows, which must be known before any is read. */
  private static long count(Node written, long least, String what) {
    Constant number = written instanceof Constant constant ? asInt(constant) : null;
    if (number == null || number.value().isNull(0) || number.value().getLong(0) < least) {
      throw KeywayException.invalid(
          what + " must be a whole number of at least " + least + ", as a literal or a parameter");
    }
    return Math.min(number.value().getLong(0), FARTHEST);
  }

  private static @Nullable Constant asInt(Constant constant) {
    return Conversions.isPossible(constant.type(), Type.INT) ? constant.as(Type.INT) : null;
  }

  private Frame.Edge edge(WindowClause clause, WindowClause.Bound bound) {
    Syntax offset = bound.offset();
    if (offset != null) {
      return clause.isRange()
          ? valueAway(clause, bound.direction(), planner.planPart(offset))
          : Frame.rowsAway(
              bound.direction() * count(planner.plan(offset), 0, "the offset of ROWS"));
    }
    if (bound.direction() != 0) {
      return Frame.UNBOUNDED;
    }
    return clause.isRange() ? Frame.PEERS : Frame.rowsAway(0);
  }

  private Frame.Edge valueAway(WindowClause clause, int direction, Node offset) {
    if (clause.order().size() != 1) {
      throw KeywayException.invalid(
          "RANGE with an offset needs exactly one value in ORDER BY; ROWS counts rows instead");
    }
    WindowClause.SortKey key = clause.order().get(0);
    Node value = planner.plan(key.value().syntax());
    if (!value.kind().isNumber() && !value.kind().isDated()) {
      throw KeywayException.invalid(
          "RANGE with an offset needs a number, a date or a timestamp in ORDER BY, but %s is %s; convert it, or declare it under types"
              .formatted(Coercions.describe(value), value.type()));
    }
    if (!(offset instanceof Interval interval ? interval.amounts() : List.of(offset))
        .stream().allMatch(WindowBinder::isDistance)) {
      throw KeywayException.invalid(
          "the offset of RANGE must be a number or an INTERVAL that is not negative, from literals or parameters");
    }
    // A decimal cannot overflow at the ends of an int's range.
    Node exact = value.kind() == Type.Kind.INT ? Coercions.to(Type.DECIMAL, value) : value;
    Node limit = Arithmetic.bind((direction > 0) != key.descending() ? "+" : "-", exact, offset);
    boolean isComparable = limit.kind() == exact.kind();
    int keys = isComparable ? prepare(key.value()) : prepare(Coercions.to(limit.type(), value));
    return Frame.valueAway(new Order(keys, key.descending(), key.nullsFirst()), prepare(limit));
  }

  private static boolean isDistance(Node offset) {
    Constant number =
        offset instanceof Constant constant && Conversions.isPossible(constant.type(), Type.DECIMAL)
            ? constant.as(Type.DECIMAL)
            : null;
    return number != null && !number.value().isNull(0) && Exact.signum(number.value(), 0) >= 0;
  }
}
