package dev.keyway.match.hash;

/** Sorts rows into numbered groups by counting. */
public final class Grouping {
  private Grouping() {}

  /**
   * The rows group after group, each in its order. Those of {@link KeyTable#NONE} are left out.
   *
   * @param starts zeros, one more than there are groups; gets where each group begins, and the end
   */
  public static int[] sort(int[] groups, int[] starts) {
    for (int group : groups) {
      if (group != KeyTable.NONE) {
        starts[group]++;
      }
    }
    for (int group = 1; group < starts.length; group++) {
      starts[group] += starts[group - 1];
    }
    int[] rows = new int[starts[starts.length - 1]];
    for (int row = groups.length - 1; row >= 0; row--) {
      if (groups[row] != KeyTable.NONE) {
        rows[--starts[groups[row]]] = row;
      }
    }
    return rows;
  }
}
