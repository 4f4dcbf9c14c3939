package dev.keyway.match;

/** How an input value must stand to a reference value. */
public enum Relation {
  EQUAL("="),
  NOT_EQUAL("<>"),
  LESS("<"),
  AT_MOST("<="),
  GREATER(">"),
  AT_LEAST(">="),
  SIMILAR("~");

  private final String symbol;

  Relation(String symbol) {
    this.symbol = symbol;
  }

  public String symbol() {
    return symbol;
  }

  public boolean isInequality() {
    return this != EQUAL && this != SIMILAR;
  }

  /** Whether the reference value is one end of a range. */
  public boolean isBound() {
    return isInequality() && this != NOT_EQUAL;
  }

  /** Whether the reference value is where a range starts. */
  public boolean isLowerBound() {
    return this == GREATER || this == AT_LEAST;
  }

  /** Whether it holds, given the input compared to the reference. Equal values are similar. */
  boolean holds(int order) {
    return switch (this) {
      case EQUAL, SIMILAR -> order == 0;
      case NOT_EQUAL -> order != 0;
      case LESS -> order < 0;
      case AT_MOST -> order <= 0;
      case GREATER -> order > 0;
      case AT_LEAST -> order >= 0;
    };
  }
}
