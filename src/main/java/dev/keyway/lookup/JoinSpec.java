package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.convert.Conversions;
import dev.keyway.engine.Context;
import dev.keyway.match.MatchResult;
import dev.keyway.match.MatchRule;
import dev.keyway.match.Matcher;
import dev.keyway.match.SimilarText;
import dev.keyway.spill.HeapBudget;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a lookup makes of its matches, whichever strategy found them.
 *
 * @param missing never {@link MissingPolicy#INSERT}, which is a redirecting join followed by
 *     another
 * @param notesUsed whether it has the output {@link #USED}
 * @param isRetry whether the rows have missed once, and now meet the new members
 */
record JoinSpec(
    String reference,
    MatchRule rule,
    List<Take> takes,
    List<ScoreColumn> scores,
    Schema output,
    MissingPolicy missing,
    boolean notesUsed,
    boolean isRetry)
    implements Serializable {
  /** The output for rows without a match. */
  static final String MISSING = "missing";

  /** The output for the {@link MatchRule#referenceColumns} of rows that were matched. */
  static final String USED = "used";

  /** A taken column's place in the output, and its value for a row without a match. */
  record Take(int position, Value fallback) implements Serializable {}

  /** One of {@link MatchResult#scores}, and its place in the output. */
  record ScoreColumn(int score, int position) implements Serializable {}

  static JoinSpec of(
      String reference, MatchRule rule, LookupSettings settings, MissingPolicy missing) {
    List<String> names = List.copyOf(settings.take().keySet());
    Value[] fallbacks =
        Arrays.stream(rule.taken())
            .mapToObj(column -> new Value(rule.reference().type(column), null))
            .toArray(Value[]::new);
    settings
        .defaults()
        .forEach(
            (name, text) -> {
              int taken = Names.indexOf(name, names);
              if (taken < 0) {
                throw KeywayException.invalid(
                    "defaults names \""
                        + name
                        + "\", which is not taken. "
                        + Names.suggest(name, names));
              }
              try {
                fallbacks[taken] =
                    new Value(
                        fallbacks[taken].type(), Conversions.parse(text, fallbacks[taken].type()));
              } catch (KeywayException e) {
                throw e.in("the default of \"" + name + "\"");
              }
            });
    Schema output = rule.input();
    List<Take> takes = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      output = output.with(new Field(names.get(i), fallbacks[i].type()));
      takes.add(new Take(output.indexOf(names.get(i)), fallbacks[i]));
    }
    List<ScoreColumn> scores = new ArrayList<>();
    for (int score : new int[] {MatchResult.SIMILARITY, MatchResult.CONFIDENCE}) {
      FuzzySettings fuzzy = settings.fuzzy();
      String name = score == MatchResult.SIMILARITY ? fuzzy.similarity() : fuzzy.confidence();
      if (name != null) {
        output = output.with(new Field(name, Type.DOUBLE));
        scores.add(new ScoreColumn(score, output.indexOf(name)));
      }
    }
    return new JoinSpec(
        reference, rule, takes, scores, output, missing, settings.listsUnused(), false);
  }

  /** The join of the rows that missed with the members inserted for them. */
  JoinSpec retry(LookupSettings settings) {
    MissingPolicy stillMissing =
        settings.defaults().isEmpty() ? MissingPolicy.FAIL : MissingPolicy.KEEP;
    return new JoinSpec(reference, rule, takes, scores, output, stillMissing, notesUsed, true);
  }

  /** A matcher over some of the reference's rows, whose unreadable values fail the run. */
  Matcher matcher(Batch rows, Context context) {
    requireRoom(rule, rows);
    return new Matcher(rule, rows, context.failing(rows));
  }

  /** Refuses, before the heap runs out, more rows than a fuzzy rule can index. */
  static void requireRoom(MatchRule rule, Batch rows) {
    if (rule.isFuzzy()) {
      SimilarText.requireRoom(
          rows, rule.similarReferenceColumns(), HeapBudget.WHOLE.bytes(), "an equality to match");
    }
  }

  /** The matched rows with the taken columns. Rows without a match get the fallbacks. */
  Batch enrich(MatchResult matches, Batch rows, boolean hasMisses) {
    Column[] columns = Arrays.copyOf(matches.input().columns(), output.size());
    for (int i = 0; i < takes.size(); i++) {
      Take take = takes.get(i);
      Column column =
          rows.column(rule.taken()[i]).gather(matches.referenceRows(), matches.input().size());
      columns[take.position()] =
          hasMisses && take.fallback().object() != null
              ? fill(column, matches, take.fallback().repeat(1))
              : column;
    }
    for (ScoreColumn column : scores) {
      columns[column.position()] = matches.scores()[column.score()];
    }
    return matches.input().withColumns(columns);
  }

  private static Column fill(Column taken, MatchResult matches, Column fallback) {
    ColumnBuilder filled = new ColumnBuilder(taken.type(), taken.size());
    for (int row = 0; row < taken.size(); row++) {
      boolean isMissing = matches.referenceRows()[row] == MatchResult.MISSING;
      filled.appendFrom(isMissing ? fallback : taken, isMissing ? 0 : row);
    }
    return filled.build();
  }
}
