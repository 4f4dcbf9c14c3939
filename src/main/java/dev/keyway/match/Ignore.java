package dev.keyway.match;

import org.apiguardian.api.API;

/** A difference between texts that a lookup can overlook. */
@API(status = API.Status.STABLE)
public enum Ignore {
  /** Upper and lower case, in every script and whatever the locale. */
  CASE,
  /** Accents and strokes on letters. */
  ACCENTS,
  /** Leading and repeated spaces. Tabs and no-break spaces then count as spaces. */
  SPACES
}
