package dev.keyway.match.fuzzy;

/** Compares the spellings of two words. For one thread. */
final class Spelling {
  /** What {@link #edits} gives for words that are too far apart to be typing errors. */
  static final int UNLIKE = 9;

  private char[] one = {};
  private char[] other = {};
  private int oneEnd;
  private int otherEnd;

  /** How many letters must be added, dropped, changed or swapped, or {@link #UNLIKE}. */
  int edits(char[] left, int leftFrom, int leftTo, char[] right, int rightFrom, int rightTo) {
    one = left;
    other = right;
    oneEnd = leftTo;
    otherEnd = rightTo;
    int longest = Math.max(leftTo - leftFrom, rightTo - rightFrom);
    int allowed = longest < 2 ? 0 : longest < 6 ? 1 : longest < 11 ? 2 : 3;
    int edits = edits(leftFrom, rightFrom, allowed);
    return edits > allowed ? UNLIKE : edits;
  }

  /** Tries each edit at the first difference. With three edits at most, that is linear. */
  private int edits(int oneFrom, int otherFrom, int allowed) {
    int left = oneFrom;
    int right = otherFrom;
    int gap = Math.abs((oneEnd - left) - (otherEnd - right));
    if (gap > allowed) {
      return UNLIKE;
    }
    while (left < oneEnd && right < otherEnd && one[left] == other[right]) {
      left++;
      right++;
    }
    if (left == oneEnd || right == otherEnd) {
      return gap;
    }
    int fewest = UNLIKE;
    for (int edit = 0; edit < 4 && allowed > 0 && fewest > 0; edit++) {
      // Drops a letter, adds one, changes one, or swaps two.
      if (edit < 3 || isSwap(left, right)) {
        int leftStep = edit == 3 ? 2 : edit == 1 ? 0 : 1;
        int rightStep = edit == 3 ? 2 : edit == 0 ? 0 : 1;
        fewest = Math.min(fewest, edits(left + leftStep, right + rightStep, allowed - 1));
      }
    }
    return fewest + 1;
  }

  private boolean isSwap(int left, int right) {
    return left + 1 < oneEnd
        && right + 1 < otherEnd
        && one[left] == other[right + 1]
        && one[left + 1] == other[right];
  }
}
