package dev.keyway.lookup;

/** What a lookup does with a row that has no match. The Java API's {@code Missing} has the same. */
public enum MissingPolicy {
  FAIL,
  KEEP,
  DROP,
  REDIRECT,
  INSERT
}
