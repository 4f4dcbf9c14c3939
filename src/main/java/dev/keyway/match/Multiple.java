package dev.keyway.match;

import org.apiguardian.api.API;

/** What a lookup does for a row that has several candidates. */
@API(status = API.Status.STABLE)
public enum Multiple {
  /** Fails, unless they agree on all that is taken. */
  FAIL,
  /** Takes the first in the lookup's order. */
  FIRST,
  /** Takes the last in the lookup's order. */
  LAST,
  /** Gives one row for each. */
  ALL
}
