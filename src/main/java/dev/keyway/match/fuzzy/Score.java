package dev.keyway.match.fuzzy;

/** Similarities and confidences, as users see them and as minimums are held against them. */
public final class Score {
  private static final double STEPS = 1000;

  private Score() {}

  /** Rounds to three places. */
  public static double of(double value) {
    return Math.round(value * STEPS) / STEPS;
  }

  /** The same, kept at 0 or more and below the 1 of an exact match. */
  public static double inexact(double value) {
    return of(Math.max(0, Math.min(1 - 1 / STEPS, value)));
  }
}
