package dev.keyway.lookup;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.engine.Context;
import dev.keyway.engine.Stage;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.io.Size;
import dev.keyway.jdbc.OutageRetry;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.match.MatchRule;
import dev.keyway.match.Matcher;
import dev.keyway.match.SimilarText;
import dev.keyway.match.hash.FirstRows;
import dev.keyway.step.Counters;
import java.io.Serializable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A lookup as stages for rows that never end. Whoever runs them decides when a row has had its last
 * look: the stages that look send their misses to {@link #MISSING}, and {@link #settle} applies the
 * policy to those that remain.
 */
public final class StreamJoin implements Serializable {
  /** The output for rows without a match. */
  public static final String MISSING = JoinSpec.MISSING;

  private static final long serialVersionUID = 1L;

  private final JoinSpec looking;
  private final JoinSpec settling;
  private final QueryJoin.@Nullable Candidates candidates;
  private final int cacheRows;
  private final @Nullable InsertMembers inserting;

  private StreamJoin(
      String reference,
      MatchRule rule,
      LookupSettings settings,
      QueryJoin.@Nullable Candidates candidates,
      @Nullable InsertMembers inserting) {
    looking = JoinSpec.of(reference, rule, settings, MissingPolicy.REDIRECT);
    settling =
        inserting == null
            ? JoinSpec.of(reference, rule, settings, settings.missing())
            : looking.retry(settings);
    this.candidates = candidates;
    cacheRows = settings.cacheRows();
    this.inserting = inserting;
  }

  /** Plans a lookup in a reference. */
  public static StreamJoin of(
      Schema input, Reference reference, LookupSettings settings, Variables variables) {
    MatchRule rule = MatchRuleBinder.of(settings, input, reference);
    if (rule.isFuzzy() && settings.missing() == MissingPolicy.INSERT) {
      throw KeywayException.invalid(
          "a fuzzy lookup that inserts groups all its misses first, and a stream has no end to wait for; redirect them, and add their members in a batch");
    }
    return new StreamJoin(
        reference.name(),
        rule,
        settings,
        LookupBuilder.whyNotQueried(reference, rule, settings) == null
            ? new QueryJoin.ByKeys(
                requireNonNull(reference.database()).byKeys(reference.columns(), rule))
            : null,
        settings.missing() == MissingPolicy.INSERT
            ? LookupBuilder.members(reference, rule, settings, variables)
            : null);
  }

  /** Plans a lookup by the user's own SQL. */
  public static StreamJoin of(Schema input, RowQuery query, LookupSettings settings) {
    JoinSpec join = LookupBuilder.join(input, query, settings);
    return new StreamJoin(
        join.reference(), join.rule(), settings, new QueryJoin.ByOwnSql(query), null);
  }

  public MatchRule rule() {
    return looking.rule();
  }

  /** The columns of the rows that go on. */
  public Schema output() {
    return looking.output();
  }

  /** Whether a database can be asked for the candidates of some rows. */
  public boolean canQuery() {
    return candidates != null;
  }

  public boolean inserts() {
    return inserting != null;
  }

  /** The heap that so many of the reference's rows take once they are indexed. */
  public long heapNeeded(Size size) {
    return ExchangeSource.heapNeeded(size)
        + (rule().isFuzzy() ? SimilarText.heapNeeded(size.bytes()) : 0);
  }

  /** Indexes rows that have the columns of the rule's reference. */
  public Matcher index(Batch rows, Rejects rejects) {
    JoinSpec.requireRoom(rule(), rows);
    return new Matcher(rule(), rows, rejects);
  }

  /** Looks in memory, and applies the policy at once, which must not be to insert. */
  public Stage lookOnce(Supplier<Matcher> matcher) {
    return joining(settling, matcher);
  }

  /** Looks in memory. Each batch meets the matcher of that moment. */
  public Stage look(Supplier<Matcher> matcher) {
    return joining(looking, matcher);
  }

  private static Stage joining(JoinSpec join, Supplier<Matcher> matcher) {
    return context -> {
      JoinOperator operator = new JoinOperator(join, context);
      return new Stage.Operator() {
        @Override
        public void accept(Batch batch) {
          operator.join(batch, matcher.get());
        }

        @Override
        public void finish() {
          operator.finish();
        }
      };
    };
  }

  /**
   * Looks in the database, if it {@link #canQuery}. No miss is remembered.
   *
   * @param usesCache whether candidates may come from the cache that the tasks share
   */
  public Stage query(boolean usesCache, OutageRetry retry) {
    QueryJoin query = new QueryJoin(looking, new Retried(requireNonNull(candidates), retry), 0);
    Schema schema = rule().reference();
    return context ->
        query.open(
            context,
            usesCache
                ? context.shared(
                    "cache", CandidateCache.class, () -> CandidateCache.ofHits(schema, cacheRows))
                : CandidateCache.ofHits(schema, 0));
  }

  private record Retried(QueryJoin.Candidates source, OutageRetry retry)
      implements QueryJoin.Candidates {
    @Override
    public Batch fetch(Batch rows, Rejects rejects, Context context) {
      return retry.get(() -> source.fetch(rows, rejects, context));
    }

    @Override
    public boolean asksOnce() {
      return source.asksOnce();
    }
  }

  /**
   * Applies the policy to rows that have no match. Rows that are redirected go to {@link #MISSING}.
   */
  public Stage settle(OutageRetry retry) {
    InsertMembers members = inserting;
    if (members == null) {
      Matcher nothing = index(new BatchBuilder(rule().reference()).build(), Rejects.FAIL);
      return lookOnce(() -> nothing);
    }
    return context -> {
      JoinOperator operator = new JoinOperator(settling, context);
      UnaryOperator<Batch> screen =
          context.step().redirectsErrors()
              ? new ScreenMembers(members).screen(context)
              : UnaryOperator.identity();
      return batch -> {
        context.stepCounts().add(Counters.MISSING, batch.size());
        Batch rows = screen.apply(batch);
        FirstRows firstRows = new FirstRows(rule().input());
        firstRows.add(rows, rule().inputKeys().encode(rows, context.failing(rows)));
        Batch keys = firstRows.build();
        Batch found =
            keys.size() == 0
                ? new BatchBuilder(rule().reference()).build()
                : retry.get(() -> members.resolve(keys, context));
        operator.join(rows, settling.matcher(found, context));
        operator.finish();
      };
    };
  }
}
