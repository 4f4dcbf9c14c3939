package dev.keyway.expression.aggregate;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import java.util.stream.IntStream;

/** Folds values into one for each group. Passes over NULL, and gives the same in any order. */
interface Accumulator {
  /** Makes room for groups numbered below a count. */
  void reserve(int groupCount);

  /** Adds each row's value to its group. */
  void add(int[] groups, Column values);

  Type resultType();

  Column results(int groupCount);

  long byteSize();

  /** Adds the {@link #states} of another accumulator. */
  default void merge(int[] groups, Column states) {
    add(groups, states);
  }

  default Type stateType() {
    return resultType();
  }

  default Column states(int groupCount) {
    return results(groupCount);
  }

  /** The states of groups that have one value each. Only for a new accumulator, which it ends. */
  default Column statesOfEach(Column values) {
    reserve(values.size());
    add(IntStream.range(0, values.size()).toArray(), values);
    return states(values.size());
  }

  /** The result of one group that has no values. Only for a new accumulator. */
  default Column resultOfNothing() {
    reserve(1);
    return results(1);
  }
}
