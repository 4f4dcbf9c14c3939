package dev.keyway.file.json;

import dev.keyway.data.Column;
import java.util.Arrays;

/**
 * The keys and values of one line's JSON object. A reader fills the same one again for each line.
 */
final class JsonMembers {
  // What a value is. Each is a bit, so that the kinds of many values can be joined.
  static final int NULL = 0;
  static final int WHOLE = 1;
  static final int DECIMAL = 1 << 1;

  /** A number that a decimal would spell out in hundreds of digits. */
  static final int FAR_NUMBER = 1 << 2;

  static final int BOOLEAN = 1 << 3;
  static final int TEXT = 1 << 4;

  /** A string that escapes one half of a surrogate pair. */
  static final int HALF_CHARACTER = 1 << 5;

  static final int ANY_NUMBER = WHOLE | DECIMAL | FAR_NUMBER;

  private String[] keys = {};
  private int[] kinds = {};
  private long[] spans = {};
  private int size;
  private long shape;

  int size() {
    return size;
  }

  /** A number that stays the same only while the keys do, in their order. */
  long shape() {
    return shape;
  }

  String key(int member) {
    return keys[member];
  }

  int kind(int member) {
    return kinds[member];
  }

  /** Where a string's content lies, or any other value as it is written. Nothing for null. */
  long span(int member) {
    return spans[member];
  }

  /** Members are set in their order. */
  void setKey(int member, String key) {
    if (member == keys.length) {
      keys = Arrays.copyOf(keys, 2 * member + 8);
      kinds = Arrays.copyOf(kinds, keys.length);
      spans = Arrays.copyOf(spans, keys.length);
    }
    if (!key.equals(keys[member])) {
      keys[member] = key;
      shape++;
    }
  }

  void setValue(int member, int kind, int from, int to) {
    kinds[member] = kind;
    spans[member] = kind == NULL ? 0 : Column.span(from, to - from);
  }

  /** Ends a line, with so many members. */
  void end(int count) {
    if (count != size) {
      Arrays.fill(keys, count, Math.max(count, size), "");
      shape++;
      size = count;
    }
  }
}
