package dev.keyway.match.fuzzy;

/**
 * An inverted index: for each key, the numbers of the items that have it, in rising order.
 *
 * @param starts where each key's items begin; the next key's start ends them
 */
record Postings(int[] starts, int[] items) {
  /**
   * Inverts the items' keys.
   *
   * @param keys item after item, each from 0 up to {@code keyCount}
   * @param ends where each item's keys end
   */
  static Postings of(int[] keys, int[] ends, int itemCount, int keyCount) {
    int total = itemCount == 0 ? 0 : ends[itemCount - 1];
    int[] starts = new int[keyCount + 1];
    for (int at = 0; at < total; at++) {
      starts[keys[at]]++;
    }
    for (int key = 1; key <= keyCount; key++) {
      starts[key] += starts[key - 1];
    }
    int[] items = new int[total];
    for (int item = itemCount - 1; item >= 0; item--) {
      fill(item, keys, item == 0 ? 0 : ends[item - 1], ends[item], starts, items);
    }
    return new Postings(starts, items);
  }

  private static void fill(int item, int[] keys, int from, int to, int[] starts, int[] items) {
    for (int at = from; at < to; at++) {
      items[--starts[keys[at]]] = item;
    }
  }

  int count(int key) {
    return starts[key + 1] - starts[key];
  }

  /** How many of a key's items are below a number. */
  int countBelow(int key, int bound) {
    int low = starts[key];
    int high = starts[key + 1];
    if (low == high || items[high - 1] < bound) {
      return high - low;
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (items[middle] < bound) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - starts[key];
  }
}
