package dev.keyway.expression.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Texts;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Sums doubles exactly and rounds once, so that their order cannot matter. Each group has a running
 * sum and the sum of its rounding errors; the rare error of the second is set aside in a
 * BigDecimal.
 */
public final class DoubleSum implements Accumulator {
  /** No count of values below this can overflow a running sum. */
  private static final double HUGE = 1e280;

  private static final int SLOTS = 3;
  private static final int ERRORS = 1;
  private static final int NOT_FINITE = 2;

  private final Map<Integer, BigDecimal> aside = new HashMap<>();
  private double[] slots = {};
  private boolean[] seen = {};

  @Override
  public void reserve(int groupCount) {
    if (groupCount > seen.length) {
      seen = Arrays.copyOf(seen, Math.max(groupCount, 2 * seen.length));
      slots = Arrays.copyOf(slots, SLOTS * seen.length);
    }
  }

  @Override
  public void add(int[] groups, Column values) {
    for (int row = 0; row < groups.length; row++) {
      if (!values.isNull(row)) {
        add(groups[row], values.getDouble(row));
      }
    }
  }

  /** Adds one value to a group. */
  public void add(int group, double value) {
    seen[group] = true;
    if (!Double.isFinite(value)) {
      slots[group * SLOTS + NOT_FINITE] += value;
      return;
    }
    double rest =
        Math.abs(value) > HUGE ? value : addTo(group * SLOTS + ERRORS, addTo(group * SLOTS, value));
    if (rest != 0) {
      aside.merge(group, new BigDecimal(rest), BigDecimal::add);
    }
  }

  /** Adds to a slot, and returns exactly what rounding lost (Knuth's two-sum). */
  private double addTo(int slot, double value) {
    double before = slots[slot];
    double sum = before + value;
    double taken = sum - before;
    slots[slot] = sum;
    return (before - (sum - taken)) + (value - taken);
  }

  @Override
  public void merge(int[] groups, Column states) {
    ByteBuffer bytes = ByteBuffer.wrap(states.bytes());
    for (int row = 0; row < groups.length; row++) {
      if (!states.isNull(row)) {
        int at = states.offset(row);
        for (int slot = 0; slot < SLOTS; slot++, at += Double.BYTES) {
          add(groups[row], bytes.getDouble(at));
        }
        int rest = Texts.end(states, row) - at;
        if (rest > 0) {
          aside.merge(
              groups[row],
              new BigDecimal(new String(states.bytes(), at, rest, UTF_8)),
              BigDecimal::add);
        }
      }
    }
  }

  @Override
  public Type stateType() {
    return Type.BYTES;
  }

  @Override
  public Column states(int groupCount) {
    ColumnBuilder out = new ColumnBuilder(Type.BYTES, groupCount);
    for (int group = 0; group < groupCount; group++) {
      if (!seen[group]) {
        out.appendNull();
        continue;
      }
      int start = out.bytes().size();
      for (int slot = 0; slot < SLOTS; slot++) {
        out.bytes().writeLong(Double.doubleToLongBits(slots[group * SLOTS + slot]));
      }
      out.bytes().writeText(Objects.toString(aside.get(group), ""));
      out.appendWritten(out.bytes().size() - start);
    }
    return out.build();
  }

  @Override
  public Type resultType() {
    return Type.DOUBLE;
  }

  @Override
  public Column results(int groupCount) {
    ColumnBuilder out = new ColumnBuilder(Type.DOUBLE, groupCount);
    for (int group = 0; group < groupCount; group++) {
      if (seen[group]) {
        out.appendDouble(total(group));
      } else {
        out.appendNull();
      }
    }
    return out.build();
  }

  /** A group's sum, rounded once. */
  public double total(int group) {
    double sum = slots[group * SLOTS];
    double errors = slots[group * SLOTS + ERRORS];
    double notFinite = slots[group * SLOTS + NOT_FINITE];
    BigDecimal rest = aside.get(group);
    if (rest == null || notFinite != 0) {
      return sum + errors + notFinite;
    }
    double total =
        Double.parseDouble(rest.add(new BigDecimal(sum)).add(new BigDecimal(errors)).toString());
    if (Double.isInfinite(total)) {
      throw KeywayException.failed(
          "a SUM is out of the range of a double; CAST its values to DECIMAL");
    }
    return total;
  }

  @Override
  public long byteSize() {
    return 25L * seen.length + 300L * aside.size();
  }
}
