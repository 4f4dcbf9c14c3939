package dev.keyway.expression.function;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.eval.Coercions;
import dev.keyway.expression.eval.Constant;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Moments;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/** Functions of dates and times. A timestamp with a zone is read in UTC. */
enum DateFunctions implements Builtin {
  YEAR("date"),
  QUARTER("date"),
  MONTH("date"),
  DAY("date"),
  HOUR("date or time"),
  MINUTE("date or time"),
  SECOND("date or time"),
  EXTRACT("unit, date or time"),
  DATEPART("unit, date or time"),
  DATENAME("unit, date or time"),
  DATEADD("unit, int, date or time"),
  DATEDIFF("unit, date or time, date or time"),
  DATE_TRUNC("unit, date or time"),
  EOMONTH("date, [int]"),
  DATEFROMPARTS("int, int, int"),
  AT_TIME_ZONE("date, zone"),
  TO_CHAR("date or time, template"),
  FORMAT("date or time, template"),
  TO_DATE("text, template"),
  TO_TIME("text, template"),
  TO_TIMESTAMP("text, template");

  private final String parameters;

  DateFunctions(String parameters) {
    this.parameters = parameters;
  }

  @Override
  public String parameters() {
    return parameters;
  }

  @Override
  public Node bind(CallArguments call) {
    return switch (this) {
      case YEAR, QUARTER, MONTH, DAY, HOUR, MINUTE, SECOND ->
          part(Unit.valueOf(name()), call.get(0));
      case EXTRACT -> extract(unit(call), call.get(1));
      case DATEPART -> part(unit(call), call.get(1));
      case DATENAME -> partName(unit(call), call.get(1));
      case DATEADD -> Interval.add(unit(call), call.get(1), call.get(2));
      case DATEDIFF -> difference(call);
      case DATE_TRUNC -> truncate(call);
      case EOMONTH ->
          call.withDefault(1, Constant.of(0)).compute(Type.DATE, DateFunctions::endOfMonth);
      case DATEFROMPARTS -> call.compute(Type.DATE, DateFunctions::fromParts);
      case AT_TIME_ZONE -> atZone(call);
      case TO_CHAR -> DateTemplate.ofPostgres(call.fixedText(1)).print(call.get(0));
      case FORMAT -> DateTemplate.ofDotNet(call.fixedText(1)).print(call.get(0));
      case TO_DATE -> DateTemplate.ofPostgres(call.fixedText(1)).read(call, Type.DATE);
      case TO_TIME -> DateTemplate.ofPostgres(call.fixedText(1)).read(call, Type.TIME);
      case TO_TIMESTAMP -> DateTemplate.ofPostgres(call.fixedText(1)).read(call, Type.TIMESTAMP);
    };
  }

  private static Unit unit(CallArguments call) {
    return Unit.named(call.fixedText(0));
  }

  private static Node part(Unit unit, Node moment) {
    unit.partOf(moment);
    return Kernel.strict(
        unit.name(),
        Type.INT,
        List.of(moment),
        (in, row, out) -> out.appendLong(unit.of(in[0], row)));
  }

  /** As PostgreSQL counts: ISO weeks, and seconds with their fraction. */
  private static Node extract(Unit unit, Node moment) {
    int places =
        switch (unit) {
          case SECOND, EPOCH -> 9;
          case MILLISECOND -> 6;
          case MICROSECOND -> 3;
          default -> 0;
        };
    if (places == 0) {
      return part(unit == Unit.WEEK ? Unit.ISO_WEEK : unit, moment);
    }
    Unit whole = unit == Unit.EPOCH ? unit : Unit.SECOND;
    return Kernel.strict(
        "EXTRACT",
        Type.DECIMAL,
        List.of(moment),
        (in, row, out) ->
            out.appendDecimal(
                BigDecimal.valueOf(whole.of(in[0], row), places - 9)
                    .add(
                        BigDecimal.valueOf(Moments.nanos(in[0], row), places)
                            .stripTrailingZeros())));
  }

  private static Node partName(Unit unit, Node moment) {
    return unit == Unit.MONTH || unit == Unit.WEEKDAY
        ? DateTemplate.ofPostgres(unit == Unit.MONTH ? "Month" : "Day").print(moment)
        : Coercions.to(Type.TEXT, part(unit, moment));
  }

  private static Node difference(CallArguments call) {
    Unit unit = unit(call).lengthFor(call.get(1));
    if ((call.get(1).kind() == Kind.TIME) != (call.get(2).kind() == Kind.TIME)) {
      throw KeywayException.invalid("DATEDIFF takes two dates or two times, not one of each");
    }
    return call.compute(
        Type.INT, (in, row, out) -> out.appendLong(unit.between(in[1], in[2], row)));
  }

  /** Weeks start on Monday in PostgreSQL's DATE_TRUNC, and on Sunday in SQL Server's DATETRUNC. */
  private static Node truncate(CallArguments call) {
    Unit named = unit(call).lengthFor(call.get(1));
    Unit unit = named == Unit.WEEK && call.function().equals("DATE_TRUNC") ? Unit.ISO_WEEK : named;
    return call.compute(call.get(1).type(), (in, row, out) -> unit.truncate(in[1], row, out));
  }

  private static void endOfMonth(Column[] in, int row, ColumnBuilder out) {
    LocalDate date = Moments.date(in[0], row).plusMonths(in[1].getLong(row));
    Moments.append(date.withDayOfMonth(date.lengthOfMonth()), out);
  }

  private static void fromParts(Column[] in, int row, ColumnBuilder out) {
    try {
      Moments.append(
          LocalDate.of(
              Math.toIntExact(in[0].getLong(row)),
              Math.toIntExact(in[1].getLong(row)),
              Math.toIntExact(in[2].getLong(row))),
          out);
    } catch (DateTimeException e) {
      throw new RowFailure("there is no such date");
    }
  }

  /** Turns a moment into a zone's local time, or a local time of that zone into a moment. */
  private static Node atZone(CallArguments call) {
    ZoneId zone;
    try {
      zone = ZoneId.of(call.fixedText(1));
    } catch (DateTimeException e) {
      throw KeywayException.invalid(
          KeywayException.quote(call.fixedText(1))
              + " is not a time zone such as Europe/Paris or +02:00",
          e);
    }
    boolean toLocal = call.get(0).kind() == Kind.TIMESTAMPTZ;
    return call.compute(
        toLocal ? Type.TIMESTAMP : Type.TIMESTAMPTZ,
        (in, row, out) -> {
          LocalDateTime moment = Moments.dateTime(in[0], row);
          long seconds =
              toLocal
                  ? LocalDateTime.ofInstant(moment.toInstant(ZoneOffset.UTC), zone)
                      .toEpochSecond(ZoneOffset.UTC)
                  : moment.atZone(zone).toEpochSecond();
          Moments.append(seconds, Moments.nanos(in[0], row), out);
        });
  }
}
