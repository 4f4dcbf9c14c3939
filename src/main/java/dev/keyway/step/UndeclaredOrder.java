package dev.keyway.step;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.engine.Context;
import dev.keyway.engine.Flow;
import dev.keyway.engine.Stage;
import dev.keyway.engine.manifest.StepCounts;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Guards an order on a file's column that has no declared type. Such a column is ordered as text,
 * which is right for names and codes. This counts its values' forms, so that the run can fail if
 * most are numbers or dates that text would put in the wrong order.
 */
public record UndeclaredOrder(int column, Field field) implements Stage {
  /** Numbers with this many whole digits or more count as one form. */
  private static final int WIDEST = 40;

  // The forms, beside those of unsigned numbers, which go by their whole digits.
  private static final int SIGNED = WIDEST + 1;
  private static final int DATE = WIDEST + 2;

  /** A date such as 2024-03-04, which text orders rightly among its like. */
  private static final int ISO_DATE = WIDEST + 3;

  /** One that begins with its year too, but lacks a leading zero or has AM or PM. */
  private static final int LOOSE_DATE = WIDEST + 4;

  private static final int OTHER = WIDEST + 5;

  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("\\d\\d?([-/. ])(\\d\\d?|\\p{L}{3,9})\\1\\d{2,4}([ T].*)?");
  private static final Pattern MONTH_NAME_OR_CLOCK =
      Pattern.compile(
          "(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.? \\d\\d?,? \\d{4}( .*)?"
              + "|\\d\\d?:[\\d:.]+ ?[ap]m");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("\\d{4}([-/])\\d\\d?\\1\\d\\d?([ T]\\d\\d?:.*)?");

  @Override
  public Operator open(Context context) {
    long[] counts = new long[OTHER + 1];
    return new Operator() {
      @Override
      public void accept(Batch batch) {
        count(batch.column(column), counts);
        context.output(Flow.MAIN).accept(batch);
      }

      @Override
      public void finish() {
        for (int form = 0; form < counts.length; form++) {
          if (counts[form] > 0) {
            context.stepCounts().add(counter(form), counts[form]);
          }
        }
      }
    };
  }

  private void count(Column values, long[] counts) {
    String pattern = field.type().format().datePattern();
    boolean sortsAsText = pattern == null || pattern.matches("(yyyy|uuuu)\\W?MM\\W?dd[^ha]*");
    Column dates =
        sortsAsText ? null : Conversions.convert(values, Type.TIMESTAMP, (row, problem) -> {});
    byte point = (byte) (field.type().format().decimalSeparator() == ',' ? ',' : '.');
    for (int row = 0; row < values.size(); row++) {
      if (values.length(row) > 0) {
        counts[dates != null && !dates.isNull(row) ? DATE : form(values, row, point)]++;
      }
    }
  }

  private static int form(Column values, int row, byte point) {
    byte[] bytes = values.bytes();
    int from = values.offset(row);
    int to = from + values.length(row);
    int start = bytes[from] == '-' || bytes[from] == '+' ? from + 1 : from;
    int end = start;
    while (end < to && isDigit(bytes[end])) {
      end++;
    }
    if (end > start
        && end - from <= 2
        && to - end >= 5
        && DAY_OR_MONTH_FIRST.matcher(values.getString(row)).matches()) {
      return DATE;
    }
    if (mayBeMonthNameOrClock(bytes, from, end, to)
        && MONTH_NAME_OR_CLOCK.matcher(values.getString(row)).matches()) {
      return DATE;
    }
    if (end - from == 4 && to - end >= 4 && (bytes[end] == '-' || bytes[end] == '/')) {
      if (isIsoDate(bytes, from, to)) {
        return ISO_DATE;
      }
      return YEAR_FIRST.matcher(values.getString(row)).matches() ? LOOSE_DATE : OTHER;
    }
    int whole = -1;
    for (; end < to; end++) {
      if (bytes[end] == point || bytes[end] == ':') {
        whole = whole < 0 ? end : whole;
      } else if (!isDigit(bytes[end]) && bytes[end] != '.' && bytes[end] != ',') {
        return OTHER;
      }
    }
    if (!isDigit(bytes[to - 1])) {
      return OTHER;
    }
    return start > from ? SIGNED : Math.min(WIDEST, (whole < 0 ? to : whole) - from);
  }

  /** Spares nearly all names and codes the pattern. Takes the end of their leading digits. */
  private static boolean mayBeMonthNameOrClock(byte[] bytes, int from, int end, int to) {
    if (end > from) {
      return end < to && bytes[end] == ':' && endsInM(bytes, to);
    }
    int space = from;
    while (space < to && space - from < "September".length() && bytes[space] != ' ') {
      space++;
    }
    return to - space > 6 && bytes[space] == ' ' && isDigit(bytes[space + 1]);
  }

  /** Whether the month, the day and any hour that follow a year have two digits each. */
  private static boolean isIsoDate(byte[] bytes, int from, int to) {
    return to - from >= 10
        && bytes[from + 7] == bytes[from + 4]
        && isDigit(bytes[from + 9])
        && (to - from < 13 || bytes[from + 12] != ':')
        && !endsInM(bytes, to);
  }

  private static boolean endsInM(byte[] bytes, int to) {
    return bytes[to - 1] == 'M' || bytes[to - 1] == 'm';
  }

  private static boolean isDigit(byte value) {
    return value >= '0' && value <= '9';
  }

  private String counter(int form) {
    return "column " + column + " form " + form;
  }

  /** Throws if ordering the column as text was most likely not what the user meant. */
  public void check(StepCounts counts) {
    long[] forms =
        IntStream.rangeClosed(0, OTHER).mapToLong(form -> counts.count(counter(form))).toArray();
    long half = Arrays.stream(forms).sum() / 2;
    boolean widthsDiffer =
        forms[SIGNED] > 0 || Arrays.stream(forms, 0, SIGNED).filter(count -> count > 0).count() > 1;
    boolean areDates =
        forms[DATE] + forms[LOOSE_DATE] > 0
            && forms[DATE] + forms[LOOSE_DATE] + forms[ISO_DATE] > half;
    if (areDates || (widthsDiffer && Arrays.stream(forms, 0, DATE).sum() > half)) {
      throw KeywayException.invalid(
          KeywayException.quote(field.name())
              + " has no declared type, so "
              + (areDates ? "its dates would sort as text" : "9 would sort after 10")
              + "; give it one, even text, under types");
    }
  }
}
