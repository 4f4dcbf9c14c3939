package dev.keyway.lookup;

import java.util.Locale;

/**
 * How a lookup brings rows and candidates together. The Java API's {@code Strategy} has the same.
 */
public enum JoinStrategy {
  AUTO,
  SIDE_INPUT,
  COGROUP,
  QUERY;

  /** As a pipeline file spells it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
