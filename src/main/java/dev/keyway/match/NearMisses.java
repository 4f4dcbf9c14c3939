package dev.keyway.match;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.match.hash.KeyTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Searches a reference for rows that some missing keys nearly match, and says what differs. */
public final class NearMisses {
  private static final int MOST_KEPT_A_KEY = 1000;
  private static final Rejects IGNORED = (row, problem) -> {};
  private static final List<Set<Ignore>> RELAXATIONS =
      List.of(
          Set.of(),
          Set.of(Ignore.CASE),
          Set.of(Ignore.ACCENTS),
          Set.of(Ignore.SPACES),
          Set.of(Ignore.CASE, Ignore.ACCENTS),
          Set.of(Ignore.CASE, Ignore.SPACES),
          Set.of(Ignore.ACCENTS, Ignore.SPACES),
          Set.of(Ignore.values()));

  private final MatchRule rule;
  private final Batch missing;
  private final NearestSpellings spellings;
  private final KeyTable looseKeys = new KeyTable(0);
  private final int[] looseNumbers;
  private final List<BatchBuilder> near = new ArrayList<>();

  /** Takes the keys as text, in the order of {@link MatchRule#inputColumns}. */
  public NearMisses(MatchRule rule, List<List<@Nullable String>> keys) {
    this.rule = rule;
    int[] positions = rule.inputColumns();
    Column[] columns = new Column[positions.length];
    for (int i = 0; i < positions.length; i++) {
      int part = i;
      Column texts = Column.of(Type.TEXT, keys.stream().map(key -> key.get(part)).toArray());
      columns[i] = Conversions.convert(texts, rule.input().type(positions[i]), IGNORED);
    }
    missing = asInput(rule, columns, keys.size());
    spellings = new NearestSpellings(rule, missing);
    looseNumbers = looseKeys.add(loosest(missing, rule.inputKeys()));
    IntStream.range(0, looseKeys.size())
        .forEach(key -> near.add(new BatchBuilder(rule.reference())));
  }

  /** Rows of the input that have only the {@link MatchRule#inputColumns}. */
  private static Batch asInput(MatchRule rule, Column[] keys, int size) {
    Column[] columns =
        rule.input().fields().stream()
            .map(field -> Column.constant(field.type(), null, size))
            .toArray(Column[]::new);
    int[] positions = rule.inputColumns();
    for (int i = 0; i < positions.length; i++) {
      columns[positions[i]] = keys[i];
    }
    return Batch.of(columns);
  }

  /**
   * For each key that a fuzzy rule has missed, its best candidate in words, or null.
   *
   * @param keys in the order of {@link MatchRule#inputColumns}
   */
  public static List<@Nullable String> bestCandidates(MatchRule rule, Matcher matcher, Batch keys) {
    IntFunction<List<SimilarRow>> candidates =
        matcher.similarRows(asInput(rule, keys.columns(), keys.size()));
    Batch texts = matcher.reference().select(rule.similarReferenceColumns());
    List<@Nullable String> hints = new ArrayList<>();
    for (int key = 0; key < keys.size(); key++) {
      hints.add(
          candidates.apply(key).stream()
              .findFirst()
              .map(best -> describe(best, texts))
              .orElse(null));
    }
    return hints;
  }

  private static String describe(SimilarRow best, Batch texts) {
    String spelling = quoted(texts.texts(best.row()));
    return best.isExact()
        ? "several rows that disagree are spelt "
            + spelling
            + "; mend the reference, or set multiple to first, last or all"
        : "the best candidate is %s, with similarity %s and confidence %s"
            .formatted(spelling, best.similarity(), best.confidence());
  }

  private static String quoted(List<@Nullable String> values) {
    return values.stream().map(KeywayException::quote).collect(Collectors.joining(", "));
  }

  /** Keeps those of the reference's rows whose key is like a missing one. */
  public void consider(Batch reference) {
    spellings.consider(reference);
    int[] numbers = looseKeys.find(loosest(reference, rule.referenceKeys()));
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] != KeyTable.NONE && near.get(numbers[row]).size() <= MOST_KEPT_A_KEY) {
        near.get(numbers[row]).appendRow(reference, row);
      }
    }
  }

  /** Keys that overlook all that can be ignored, leading zeros, and that NULL equals nothing. */
  private static Column loosest(Batch batch, Keys keys) {
    Column[] columns = new Column[keys.positions().length];
    for (int i = 0; i < columns.length; i++) {
      Comparison comparison = keys.comparisons().get(i).ignoring(Set.of(Ignore.values()));
      Column column = comparison.prepare(batch.column(keys.positions()[i]), IGNORED);
      columns[i] = column.type().kind() == Type.Kind.TEXT ? withoutLeadingZeros(column) : column;
    }
    return Keys.encodeExactly(batch.withColumns(columns));
  }

  private static Column withoutLeadingZeros(Column column) {
    long[] spans = new long[column.size()];
    boolean[] nulls = new boolean[column.size()];
    for (int row = 0; row < spans.length; row++) {
      int zeros = 0;
      while (zeros < column.length(row) - 1 && column.bytes()[column.offset(row) + zeros] == '0') {
        zeros++;
      }
      spans[row] = Column.span(column.offset(row) + zeros, column.length(row) - zeros);
      nulls[row] = column.isNull(row);
    }
    return Column.wrapBytes(Type.TEXT, spans.length, column.bytes(), spans, nulls);
  }

  /** For each missing key, its near miss in words, or null. */
  public List<@Nullable String> hints() {
    List<@Nullable String> hints = new ArrayList<>();
    IntFunction<Batch> nearest = null;
    for (int key = 0; key < missing.size(); key++) {
      Batch candidates = near.get(looseNumbers[key]).snapshot();
      if (candidates.size() > 0) {
        hints.add(hint(missing.slice(key, key + 1), candidates.sortByOrigin()));
      } else {
        nearest = nearest != null ? nearest : spellings.nearest();
        Batch found = nearest.apply(key);
        hints.add(found.size() == 0 ? null : "the nearest spelling is " + spelling(found));
      }
    }
    return hints;
  }

  private @Nullable String hint(Batch key, Batch candidates) {
    if (rule.inputKeys().encode(key, IGNORED).isNull(0)) {
      return "NULL equals nothing; it matches with nulls: match";
    }
    for (Set<Ignore> relaxation : RELAXATIONS) {
      Column wanted = rule.inputKeys().ignoring(relaxation).encode(key, IGNORED);
      Column stored = rule.referenceKeys().ignoring(relaxation).encode(candidates, IGNORED);
      Batch equal = candidates.filter(row -> stored.same(row, wanted, 0));
      if (equal.size() > 0) {
        return relaxation.isEmpty()
            ? (candidates.size() > MOST_KEPT_A_KEY ? null : outsideRanges(key, equal))
            : "matches " + spelling(equal) + " with ignore: " + names(relaxation);
      }
    }
    return "differs from "
        + spelling(candidates)
        + " in leading zeros; it matches if the column's type is int";
  }

  private String spelling(Batch candidates) {
    return quoted(candidates.select(rule.referenceKeys().positions()).texts(0));
  }

  /** All that the lookup would have to ignore, as a pipeline file spells it. */
  private String names(Set<Ignore> relaxation) {
    List<String> names =
        Stream.concat(
                relaxation.stream(),
                rule.equalities().stream()
                    .flatMap(condition -> condition.comparison().ignore().stream()))
            .distinct()
            .sorted()
            .map(ignore -> ignore.name().toLowerCase(Locale.ROOT))
            .toList();
    return names.size() == 1 ? names.get(0) : names.toString();
  }

  /** Names the bounds nearest to a value that lies in no version of its key. */
  private @Nullable String outsideRanges(Batch key, Batch versions) {
    List<String> nearest = new ArrayList<>();
    for (Condition condition : rule.inequalities()) {
      Relation relation = condition.relation();
      Column value = condition.comparison().prepare(key.column(condition.input()), IGNORED);
      if (value.isNull(0)) {
        return rule.input().name(condition.input()) + " is NULL, which lies in no range";
      }
      Column bounds =
          condition.comparison().prepare(versions.column(condition.reference()), IGNORED);
      int direction = relation.isLowerBound() ? 1 : -1;
      IntStream.range(0, versions.size())
          .filter(
              row ->
                  relation.isBound()
                      && !bounds.isNull(row)
                      && !relation.holds(value.compare(0, bounds, row)))
          .boxed()
          .min((left, right) -> direction * bounds.compare(left, bounds, right))
          .ifPresent(
              row ->
                  nearest.add(
                      describe(
                          condition,
                          KeywayException.quote(versions.column(condition.reference()).text(row)),
                          value.compare(0, bounds, row) == 0)));
    }
    return nearest.isEmpty()
        ? null
        : "lies outside every version: " + String.join(", and ", nearest);
  }

  private String describe(Condition condition, String bound, boolean isOnTheBound) {
    Relation relation = condition.relation();
    String name = rule.reference().name(condition.reference());
    return (relation.isLowerBound() ? "the next starts at " : "the previous ends at ")
        + name
        + " = "
        + bound
        + (isOnTheBound
            ? " (it matches with "
                + rule.input().name(condition.input())
                + " "
                + relation.symbol()
                + "= "
                + name
                + ")"
            : "");
  }
}
