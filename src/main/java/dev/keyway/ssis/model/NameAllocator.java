package dev.keyway.ssis.model;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/** Hands out snake_case names, each once. */
public final class NameAllocator {
  private static final int LONGEST = 60;

  private final Set<String> taken = new HashSet<>();

  public NameAllocator(String... reserved) {
    taken.addAll(Arrays.asList(reserved));
  }

  /** A new name made from the label, or from the fallback if it has no Latin letter. */
  public String claim(String label, String fallback) {
    String name = firstFree(snakeCase(label, fallback), taken::contains);
    taken.add(name);
    return name;
  }

  /** The wanted name, numbered from 2 if it is taken. */
  public static String firstFree(String wanted, Predicate<String> isTaken) {
    String name = wanted;
    for (int number = 2; isTaken.test(name); number++) {
      name = wanted + "_" + number;
    }
    return name;
  }

  public static String snakeCase(String label, String fallback) {
    String words =
        Normalizer.normalize(label, Normalizer.Form.NFD)
            .replaceAll("\\p{M}", "")
            .replaceAll("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "_");
    String name = words.substring(0, Math.min(words.length(), LONGEST)).replaceAll("^_|_$", "");
    if (name.isEmpty()) {
      return fallback;
    }
    return Character.isDigit(name.charAt(0)) ? fallback + "_" + name : name;
  }
}
