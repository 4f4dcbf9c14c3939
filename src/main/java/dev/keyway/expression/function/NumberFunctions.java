package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Decimals;
import dev.keyway.data.TextPrinter;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Exact;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** Functions of numbers. Those of doubles use StrictMath, so that every machine agrees. */
enum NumberFunctions implements Builtin {
  ABS("number"),
  SIGN("number"),
  ROUND("number, [int]"),
  ROUND_EVEN("number, [int]"),
  TRUNCATE("number, [int]"),
  FLOOR("number"),
  CEIL("number"),
  MOD("number, number"),
  POWER("number, number"),
  SQRT("double"),
  EXP("double"),
  LN("double"),
  LOG10("double"),
  SIN("double"),
  COS("double"),
  TAN("double"),
  ASIN("double"),
  ACOS("double"),
  ATAN("double"),
  RADIANS("double"),
  DEGREES("double"),
  PI(""),
  BITAND("int, int"),
  BITOR("int, int"),
  BITXOR("int, int"),
  BITNOT("int");

  private final String parameters;

  NumberFunctions(String parameters) {
    this.parameters = parameters;
  }

  @Override
  public String parameters() {
    return parameters;
  }

  @Override
  public Node bind(CallArguments call) {
    return switch (this) {
      case ABS -> call.compute(call.get(0).type(), NumberFunctions::absolute);
      case SIGN -> call.compute(Type.INT, (in, row, out) -> out.appendLong(sign(in[0], row)));
      case ROUND -> round(call, RoundingMode.HALF_UP);
      case ROUND_EVEN -> round(call, RoundingMode.HALF_EVEN);
      case TRUNCATE -> round(call, RoundingMode.DOWN);
      case FLOOR -> round(call, RoundingMode.FLOOR);
      case CEIL -> round(call, RoundingMode.CEILING);
      case MOD -> Arithmetic.bind("%", call.nodes());
      case POWER -> power(call);
      case SQRT -> ofDouble(call, StrictMath::sqrt);
      case EXP -> ofDouble(call, StrictMath::exp);
      case LN -> ofDouble(call, StrictMath::log);
      case LOG10 -> ofDouble(call, StrictMath::log10);
      case SIN -> ofDouble(call, StrictMath::sin);
      case COS -> ofDouble(call, StrictMath::cos);
      case TAN -> ofDouble(call, StrictMath::tan);
      case ASIN -> ofDouble(call, StrictMath::asin);
      case ACOS -> ofDouble(call, StrictMath::acos);
      case ATAN -> ofDouble(call, StrictMath::atan);
      case RADIANS -> ofDouble(call, StrictMath::toRadians);
      case DEGREES -> ofDouble(call, StrictMath::toDegrees);
      case PI -> new Constant(Column.of(Type.DOUBLE, Math.PI), true);
      case BITAND ->
          call.compute(
              Type.INT, (in, row, out) -> out.appendLong(in[0].getLong(row) & in[1].getLong(row)));
      case BITOR ->
          call.compute(
              Type.INT, (in, row, out) -> out.appendLong(in[0].getLong(row) | in[1].getLong(row)));
      case BITXOR ->
          call.compute(
              Type.INT, (in, row, out) -> out.appendLong(in[0].getLong(row) ^ in[1].getLong(row)));
      case BITNOT -> call.compute(Type.INT, (in, row, out) -> out.appendLong(~in[0].getLong(row)));
    };
  }

  private static Node ofDouble(CallArguments call, DoubleUnaryOperator function) {
    return call.compute(
        Type.DOUBLE,
        (in, row, out) ->
            Arithmetic.appendFinite(function.applyAsDouble(in[0].getDouble(row)), in, row, out));
  }

  private static int sign(Column column, int row) {
    return column.type().kind() == Kind.DOUBLE
        ? (int) Math.signum(column.getDouble(row))
        : Exact.signum(column, row);
  }

  private static void absolute(Column[] in, int row, ColumnBuilder out) {
    switch (out.type().kind()) {
      case INT -> out.appendLong(Math.absExact(in[0].getLong(row)));
      case DOUBLE -> out.appendDouble(Math.abs(in[0].getDouble(row)));
      default -> out.appendDecimal(in[0].getDecimal(row).abs());
    }
  }

  private static Node round(CallArguments written, RoundingMode mode) {
    CallArguments call = written.withDefault(1, Constant.of(0));
    if (mode == RoundingMode.HALF_UP
        && call.get(0) instanceof Arithmetic.Quotient quotient
        && call.get(1) instanceof Constant fixed
        && !fixed.value().isNull(0)
        && Long.compareUnsigned(fixed.value().getLong(0), Decimals.LONG_DIGITS) <= 0) {
      int places = (int) fixed.value().getLong(0);
      return Kernel.strict(
          "/",
          Type.DECIMAL,
          List.of(quotient.dividend(), quotient.divisor()),
          (in, row, out) ->
              Exact.divideRounding(in[0], Arithmetic.divisor(in[1], row), places, row, out));
    }
    Kernel kernel =
        switch (call.get(0).kind()) {
          case DECIMAL -> (in, row, out) -> Exact.round(in[0], places(in[1], row), mode, row, out);
          case DOUBLE ->
              (in, row, out) ->
                  out.appendDouble(round(in[0].getDouble(row), places(in[1], row), mode));
          default ->
              (in, row, out) ->
                  out.appendLong(
                      in[0]
                          .getDecimal(row)
                          .setScale(Math.min(0, places(in[1], row)), mode)
                          .longValueExact());
        };
    return call.compute(Type.of(call.get(0).kind()), kernel);
  }

  /** Rounds a double as it prints, so that 2.675 gives 2.68. */
  private static double round(double value, int places, RoundingMode mode) {
    if (!Double.isFinite(value)) {
      return value;
    }
    if (places >= 0 && places <= Decimals.LONG_DIGITS) {
      double unit = (double) Decimals.powerOfTen(places);
      double scaled = value * unit;
      // Away from every whole and half, the error of that product cannot change the result.
      if (Math.abs(scaled) < 1e11 && Math.abs(2 * scaled - Math.rint(2 * scaled)) > 1e-3) {
        boolean goesUp = mode == RoundingMode.CEILING || (mode == RoundingMode.DOWN && value < 0);
        double whole =
            mode == RoundingMode.HALF_UP || mode == RoundingMode.HALF_EVEN
                ? Math.rint(scaled)
                : goesUp ? Math.ceil(scaled) : Math.floor(scaled);
        return whole / unit + 0.0;
      }
    }
    double rounded = TextPrinter.shortest(value).setScale(places, mode).doubleValue();
    if (Double.isInfinite(rounded)) {
      throw new RowFailure("the result is not a finite number");
    }
    return rounded;
  }

  private static int places(Column column, int row) {
    long places = column.getLong(row);
    if (places < -Type.MAX_PRECISION || places > Type.MAX_PRECISION) {
      throw new RowFailure("the number of places must be from -1000 to 1000");
    }
    return (int) places;
  }

  /** Exact for an exact base and an int exponent, and else a double. */
  private static Node power(CallArguments call) {
    if (call.get(0).kind() != Kind.DOUBLE && call.get(1).kind() == Kind.INT) {
      return call.compute(Type.DECIMAL, NumberFunctions::exactPower);
    }
    return Kernel.strict(
        call.function(),
        Type.DOUBLE,
        call.nodes().stream().map(node -> Coercions.to(Type.DOUBLE, node)).toList(),
        (in, row, out) ->
            Arithmetic.appendFinite(
                StrictMath.pow(in[0].getDouble(row), in[1].getDouble(row)), in, row, out));
  }

  private static void exactPower(Column[] in, int row, ColumnBuilder out) {
    int exponent = Math.toIntExact(in[1].getLong(row));
    BigDecimal base = (exponent < 0 ? Arithmetic.divisor(in[0], row) : in[0]).getDecimal(row);
    boolean isShort = exponent >= 0 && (long) base.precision() * exponent <= Type.MAX_PRECISION;
    Exact.append(
        isShort ? base.pow(exponent) : base.pow(exponent, new MathContext(Exact.QUOTIENT_DIGITS)),
        out);
  }
}
