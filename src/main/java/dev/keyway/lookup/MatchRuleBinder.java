package dev.keyway.lookup;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.match.Comparison;
import dev.keyway.match.Condition;
import dev.keyway.match.MatchRule;
import dev.keyway.match.Order;
import dev.keyway.match.Relation;
import dev.keyway.match.SimilarText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Resolves a lookup's names against its input and its reference. */
final class MatchRuleBinder {
  private MatchRuleBinder() {}

  static MatchRule of(LookupSettings settings, Schema input, Reference reference) {
    if (settings.match().isEmpty()) {
      throw KeywayException.invalid("a lookup needs match: the columns that must agree");
    }
    Schema columns = reference.schema();
    List<Condition> conditions = new ArrayList<>();
    for (ConditionSpec match : settings.match()) {
      if (input.indexOf(match.input()) < 0) {
        explainSpelling(match, input);
      }
      int left = input.require(match.input(), "the input");
      int right = reference.require(match.reference());
      if (match.relation().isBound()
          && input.type(left).isUndeclared()
          && columns.type(right).isUndeclared()) {
        throw undeclared("\"" + input.name(left) + "\" and \"" + columns.name(right) + "\" have");
      }
      conditions.add(
          new Condition(
              left,
              match.relation(),
              right,
              match.relation() == Relation.SIMILAR
                  ? Comparison.of(Type.TEXT)
                  : Comparison.between(
                      input.field(left), columns.field(right), settings.ignore())));
    }
    List<Order> order = order(settings, columns, conditions, reference::require);
    if (settings.ranksCandidates()) {
      Arrays.stream(reference.order())
          .forEach(column -> order.add(new Order(column, false, false)));
    }
    int[] taken = settings.take().values().stream().mapToInt(reference::require).toArray();
    MatchRule rule =
        new MatchRule(
            input,
            columns,
            conditions,
            settings.nullsMatch(),
            settings.multiple(),
            order,
            taken,
            settings.fuzzy().fuzziness());
    SimilarText.check(input.select(rule.similarInputColumns()));
    SimilarText.check(columns.select(rule.similarReferenceColumns()));
    return rule;
  }

  /**
   * For the user's own SQL: its answers, followed by the values that were asked, must equal those
   * values.
   */
  static MatchRule of(LookupSettings settings, Schema input, RowQuery query) {
    Schema columns = query.schema();
    List<Condition> conditions = new ArrayList<>();
    for (int parameter : query.parameters()) {
      conditions.add(new Condition(parameter, Relation.EQUAL, columns.size(), Comparison.VERBATIM));
      columns = columns.append(input.field(parameter));
    }
    ToIntFunction<String> answer = name -> query.schema().require(name, "the query's result");
    int[] taken = settings.take().values().stream().mapToInt(answer).toArray();
    return new MatchRule(
        input,
        columns,
        conditions,
        true,
        settings.multiple(),
        order(settings, columns, List.of(), answer),
        taken);
  }

  /** Throws if a condition that names no column of the input is written the way SQL allows. */
  private static void explainSpelling(ConditionSpec match, Schema input) {
    if (input.indexOf(match.reference()) >= 0) {
      throw KeywayException.invalid(
          "no column %s in the input; in match, the input's column comes first and the reference's second"
              .formatted(KeywayException.quote(match.input())));
    }
    if (match.input().matches("(?i).+ between .+ and .+")) {
      throw KeywayException.invalid(
          "match has no BETWEEN; write two conditions, as in [day >= first_day, day <= last_day]");
    }
  }

  private static List<Order> order(
      LookupSettings settings,
      Schema columns,
      List<Condition> conditions,
      ToIntFunction<String> positions) {
    List<Order> order = new ArrayList<>();
    for (OrderBy by : settings.orderBy()) {
      int column = positions.applyAsInt(by.column());
      Optional<Relation> bound =
          conditions.stream()
              .filter(condition -> condition.reference() == column)
              .map(Condition::relation)
              .filter(Relation::isBound)
              .findFirst();
      if (columns.type(column).isUndeclared() && bound.isEmpty()) {
        throw undeclared("\"" + columns.name(column) + "\" has");
      }
      boolean openEndFirst = bound.isPresent() && bound.get().isLowerBound() != by.descending();
      order.add(
          new Order(
              column, by.descending(), Objects.requireNonNullElse(by.nullsFirst(), openEndFirst)));
    }
    return order;
  }

  private static KeywayException undeclared(String subject) {
    return KeywayException.invalid(
        subject
            + " no declared type, and as text 9 would sort after 10; give a type under the file's types (text, if that is meant)");
  }
}
