package dev.keyway.match;

import dev.keyway.match.fuzzy.Minimums;
import java.io.Serializable;

/**
 * Which candidates of a rule with {@link Relation#SIMILAR} are matches.
 *
 * @param top how many of the best a row gets, each in a row of its own
 */
public record Fuzziness(Minimums minimums, int top) implements Serializable {
  public static final Fuzziness DEFAULT = new Fuzziness(Minimums.DEFAULT, 1);
}
