package dev.keyway.data;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds things by the names that users type, and suggests what a wrong name meant. */
public final class Names {
  private static final int MOST_LISTED = 30;
  private static final int SHORTEST_WORD = 3;

  private Names() {}

  /**
   * The position of a name, ignoring case; an exact match wins.
   *
   * @return -1 if it is absent
   * @throws KeywayException if the name fits several equally well
   */
  public static int indexOf(String name, List<String> names) {
    int exact = names.indexOf(name);
    if (exact >= 0 && exact == names.lastIndexOf(name)) {
      return exact;
    }
    int found = -1;
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        if (found >= 0 && names.get(found).equals(names.get(i))) {
          throw KeywayException.invalid(
              "two columns are named %s; rename one of them. For a file, columns gives new names, and header_row says which line they replace"
                  .formatted(KeywayException.quote(names.get(i))));
        }
        if (found >= 0) {
          throw KeywayException.invalid(
              "\"%s\" could mean \"%s\" or \"%s\"; spell it exactly, or rename one of them"
                  .formatted(name, names.get(found), names.get(i)));
        }
        found = i;
      }
    }
    return found;
  }

  /** A sentence with the known name nearest to a wrong one, or else with all the known names. */
  public static String suggest(String name, Collection<String> known) {
    String nearest = null;
    // Any letter is one edit from any other, so a single letter suggests nothing.
    int least = name.length() == 1 ? 1 : Math.max(1, name.length() / 3) + 1;
    for (String candidate : known) {
      if (Math.abs(candidate.length() - name.length()) < least) {
        int distance = distance(name.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
        if (distance < least) {
          least = distance;
          nearest = candidate;
        }
      }
    }
    if (nearest != null) {
      return "Did you mean " + KeywayException.quote(nearest) + "?";
    }
    if (known.isEmpty()) {
      return "There are none.";
    }
    String listed = known.stream().limit(MOST_LISTED).collect(Collectors.joining(", "));
    return "Known: "
        + KeywayException.printable(listed)
        + (known.size() > MOST_LISTED ? ", ..." : ".");
  }

  /**
   * Whether one name is probably the other misspelt: they differ in case, spaces or punctuation,
   * and by at most one slip of the hand. Names with other digits, such as line1 and line2, are not.
   */
  public static boolean areNear(String one, String other) {
    String left = one.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    String right = other.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    if (left.equals(right)) {
      return !left.isEmpty();
    }
    // Among short names, another letter makes another word.
    boolean maySlip =
        Math.max(left.length(), right.length()) > SHORTEST_WORD
            || Arrays.equals(left.chars().sorted().toArray(), right.chars().sorted().toArray());
    return maySlip
        && left.replaceAll("\\D", "").equals(right.replaceAll("\\D", ""))
        && distance(left, right) == 1;
  }

  /** Edits between two names, where swapping neighbours counts as one. */
  private static int distance(String left, String right) {
    int[] older = new int[right.length() + 1];
    int[] previous = IntStream.rangeClosed(0, right.length()).toArray();
    for (int i = 1; i <= left.length(); i++) {
      int[] current = new int[right.length() + 1];
      current[0] = i;
      for (int j = 1; j <= right.length(); j++) {
        int change = left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1;
        current[j] = Math.min(previous[j - 1] + change, Math.min(previous[j], current[j - 1]) + 1);
        if (i > 1
            && j > 1
            && left.charAt(i - 1) == right.charAt(j - 2)
            && left.charAt(i - 2) == right.charAt(j - 1)) {
          current[j] = Math.min(current[j], older[j - 2] + 1);
        }
      }
      older = previous;
      previous = current;
    }
    return previous[right.length()];
  }
}
