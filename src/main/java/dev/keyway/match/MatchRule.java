package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which rows of a reference a row of the input gets, whatever the strategy.
 *
 * @param order ranks the candidates; their origins break ties
 * @param taken the reference's columns on which {@link Multiple#FAIL} needs agreement
 */
public record MatchRule(
    Schema input,
    Schema reference,
    List<Condition> conditions,
    boolean nullsMatch,
    Multiple multiple,
    List<Order> order,
    int[] taken,
    Fuzziness fuzziness)
    implements Serializable {

  /** A rule with the default minimums, if it is fuzzy at all. */
  public MatchRule(
      Schema input,
      Schema reference,
      List<Condition> conditions,
      boolean nullsMatch,
      Multiple multiple,
      List<Order> order,
      int[] taken) {
    this(input, reference, conditions, nullsMatch, multiple, order, taken, Fuzziness.DEFAULT);
  }

  public MatchRule withConditions(List<Condition> others) {
    return new MatchRule(input, reference, others, nullsMatch, multiple, order, taken, fuzziness);
  }

  /** The input's side of the similarities. */
  public int[] similarInputColumns() {
    return similarities().mapToInt(Condition::input).toArray();
  }

  /** The reference's side of the similarities. */
  public int[] similarReferenceColumns() {
    return similarities().mapToInt(Condition::reference).toArray();
  }

  private Stream<Condition> similarities() {
    return conditions.stream().filter(condition -> condition.relation() == Relation.SIMILAR);
  }

  public boolean isFuzzy() {
    return similarities().findAny().isPresent();
  }

  /** The conditions whose values a new member gets: the equalities and the similarities. */
  public List<Condition> memberConditions() {
    return conditions.stream().filter(condition -> !condition.relation().isInequality()).toList();
  }

  public List<Condition> equalities() {
    return conditions.stream().filter(condition -> condition.relation() == Relation.EQUAL).toList();
  }

  public List<Condition> inequalities() {
    return conditions.stream().filter(condition -> condition.relation().isInequality()).toList();
  }

  /** The input's side of the equalities. */
  public Keys inputKeys() {
    return keys(input, equalities().stream().mapToInt(Condition::input).toArray());
  }

  /** The reference's side of the equalities. */
  public Keys referenceKeys() {
    return keys(reference, equalities().stream().mapToInt(Condition::reference).toArray());
  }

  private Keys keys(Schema side, int[] positions) {
    return new Keys(
        side.select(positions).fields(),
        positions,
        equalities().stream().map(Condition::comparison).toList(),
        nullsMatch);
  }

  /** The input's columns that any condition reads, each once. */
  public int[] inputColumns() {
    return conditions.stream().mapToInt(Condition::input).distinct().toArray();
  }

  /** The reference's columns that any condition reads, each once. */
  public int[] referenceColumns() {
    return conditions.stream().mapToInt(Condition::reference).distinct().toArray();
  }

  /** What a row of the input looks up, for a message. */
  public String describe(Batch batch, int row) {
    int[] columns = inputColumns();
    return Keys.describe(input.select(columns).names(), batch.select(columns).texts(row));
  }
}
