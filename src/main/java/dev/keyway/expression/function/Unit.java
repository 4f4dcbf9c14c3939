package dev.keyway.expression.function;

import static dev.keyway.data.Durations.NANOS_A_DAY;
import static dev.keyway.data.Durations.NANOS_A_SECOND;
import static dev.keyway.data.Durations.SECONDS_A_DAY;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Type.Kind;
import dev.keyway.expression.eval.Moments;
import dev.keyway.expression.eval.Node;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A unit of time, under the names that SQL Server and PostgreSQL give it. */
enum Unit {
  YEAR("yy yyyy", 12, 0),
  QUARTER("qq q", 3, 0),
  MONTH("mm m mon mons", 1, 0),
  WEEK("wk ww", 0, 7 * NANOS_A_DAY),
  DAY("dd d", 0, NANOS_A_DAY),
  HOUR("hh", 0, 3600 * NANOS_A_SECOND),
  MINUTE("mi n min mins", 0, 60 * NANOS_A_SECOND),
  SECOND("ss s sec secs", 0, NANOS_A_SECOND),
  MILLISECOND("ms", 0, 1_000_000),
  MICROSECOND("mcs", 0, 1000),
  NANOSECOND("ns", 0, 1),
  DAYOFYEAR("doy dy y", 0, NANOS_A_DAY),
  WEEKDAY("dw w", 0, NANOS_A_DAY),
  ISO_WEEK("isowk isoww", 0, 7 * NANOS_A_DAY),
  DOW("", 0, 0),
  ISODOW("", 0, 0),
  ISOYEAR("", 0, 0),
  EPOCH("", 0, 0);

  /** 1970-01-01 was a Thursday: four days after a Sunday. */
  private static final int EPOCH_WEEKDAY = 4;

  private final String abbreviations;
  private final int months;
  private final long nanos;

  Unit(String abbreviations, int months, long nanos) {
    this.abbreviations = abbreviations;
    this.months = months;
    this.nanos = nanos;
  }

  static Unit named(String written) {
    String name = written.toLowerCase(Locale.ROOT);
    List<String> known = new ArrayList<>();
    for (Unit unit : values()) {
      String full = unit.name().toLowerCase(Locale.ROOT);
      if (!name.isEmpty()
          && " %s %ss %s ".formatted(full, full, unit.abbreviations).contains(" " + name + " ")) {
        return unit;
      }
      known.add(full);
    }
    throw KeywayException.invalid(
        KeywayException.quote(written) + " is not a unit of time. " + Names.suggest(name, known));
  }

  /** This unit, if it is a length of time that applies to a value. */
  Unit lengthFor(Node value) {
    if (months == 0 && nanos == 0) {
      throw KeywayException.invalid(this + " is a part of a date, not a length of time");
    }
    return partOf(value);
  }

  /** This unit, if a value has it. */
  Unit partOf(Node value) {
    if (value.kind() == Kind.TIME && !isWithinDay() && this != EPOCH) {
      throw KeywayException.invalid("a time has no " + this);
    }
    return this;
  }

  boolean isWithinDay() {
    return compareTo(HOUR) >= 0 && compareTo(NANOSECOND) <= 0;
  }

  /** Adds so many units. A day that the new month lacks becomes its last. */
  void add(long amount, Column moments, int row, ColumnBuilder out) {
    long seconds = Moments.seconds(moments, row);
    long fraction = Moments.nanos(moments, row);
    if (months > 0) {
      LocalDate date =
          Moments.date(moments, row).plusMonths(Math.multiplyExact(amount, (long) months));
      seconds = date.toEpochDay() * SECONDS_A_DAY + Moments.secondOfDay(moments, row);
    } else if (nanos >= NANOS_A_SECOND) {
      seconds = Math.addExact(seconds, Math.multiplyExact(amount, nanos / NANOS_A_SECOND));
    } else {
      long perSecond = NANOS_A_SECOND / nanos;
      fraction += Math.floorMod(amount, perSecond) * nanos;
      seconds += Math.floorDiv(amount, perSecond) + fraction / NANOS_A_SECOND;
    }
    Moments.append(seconds, (int) (fraction % NANOS_A_SECOND), out);
  }

  /** How many boundaries of this unit lie between two moments. A WEEK starts on Sunday. */
  long between(Column from, Column to, int row) {
    if (months == 0 && nanos < NANOS_A_SECOND) {
      long seconds = Moments.seconds(to, row) - Moments.seconds(from, row);
      return Math.addExact(
          Math.multiplyExact(seconds, NANOS_A_SECOND / nanos),
          Moments.nanos(to, row) / nanos - Moments.nanos(from, row) / nanos);
    }
    return index(to, row) - index(from, row);
  }

  private long index(Column moments, int row) {
    if (months > 0) {
      return Math.floorDiv(Moments.date(moments, row).getLong(ChronoField.PROLEPTIC_MONTH), months);
    }
    if (this == WEEK || this == ISO_WEEK) {
      return Math.floorDiv(Moments.day(moments, row) + EPOCH_WEEKDAY - (this == WEEK ? 0 : 1), 7);
    }
    return Math.floorDiv(Moments.seconds(moments, row), nanos / NANOS_A_SECOND);
  }

  /** The start of the unit that a moment lies in. */
  void truncate(Column moments, int row, ColumnBuilder out) {
    if (months > 0) {
      Moments.append(LocalDate.of(0, 1, 1).plusMonths(index(moments, row) * months), out);
    } else if (this == WEEK || this == ISO_WEEK) {
      long day = index(moments, row) * 7 - EPOCH_WEEKDAY + (this == WEEK ? 0 : 1);
      Moments.append(day * SECONDS_A_DAY, 0, out);
    } else if (nanos >= NANOS_A_SECOND) {
      Moments.append(index(moments, row) * (nanos / NANOS_A_SECOND), 0, out);
    } else {
      int fraction = Moments.nanos(moments, row);
      Moments.append(Moments.seconds(moments, row), (int) (fraction - fraction % nanos), out);
    }
  }

  /** This part of a moment, as SQL Server's DATEPART counts it. */
  long of(Column moments, int row) {
    return switch (this) {
      case YEAR -> Moments.date(moments, row).getYear();
      case QUARTER -> (Moments.date(moments, row).getMonthValue() + 2) / 3;
      case MONTH -> Moments.date(moments, row).getMonthValue();
      case WEEK -> (DAYOFYEAR.of(moments, row) + 12 - DOW.of(moments, row)) / 7;
      case DAY -> Moments.date(moments, row).getDayOfMonth();
      case HOUR -> Moments.secondOfDay(moments, row) / 3600;
      case MINUTE -> Moments.secondOfDay(moments, row) / 60 % 60;
      case SECOND -> Moments.secondOfDay(moments, row) % 60;
      case MILLISECOND, MICROSECOND, NANOSECOND -> Moments.nanos(moments, row) / nanos;
      case DAYOFYEAR -> Moments.date(moments, row).getDayOfYear();
      case WEEKDAY -> DOW.of(moments, row) + 1;
      case ISO_WEEK -> Moments.date(moments, row).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
      case DOW -> Math.floorMod(Moments.day(moments, row) + EPOCH_WEEKDAY, 7);
      case ISODOW -> (DOW.of(moments, row) + 6) % 7 + 1;
      case ISOYEAR -> Moments.date(moments, row).get(IsoFields.WEEK_BASED_YEAR);
      case EPOCH -> Moments.seconds(moments, row);
    };
  }
}
