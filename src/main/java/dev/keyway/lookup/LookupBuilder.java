package dev.keyway.lookup;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Variables;
import dev.keyway.engine.Flow;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Step;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeSource;
import dev.keyway.expression.Expression;
import dev.keyway.io.Size;
import dev.keyway.jdbc.member.MemberSettings;
import dev.keyway.jdbc.member.MemberTable;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.read.KeyQuery;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.match.MatchRule;
import dev.keyway.match.SimilarText;
import dev.keyway.step.RowSteps;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds lookups to the flows of one job, and shares its heap among their side inputs. It plans for
 * both pipeline files and the Java API; a Beam program uses {@code Lookup}.
 */
public final class LookupBuilder {
  /** The output for the reference's rows that nothing matched. */
  public static final String UNUSED = "unused";

  private final Variables variables;
  private final boolean insertsMembers;
  private final Set<Reference> inMemory = new HashSet<>();
  private long spareHeap;

  /**
   * A lookup as it was planned.
   *
   * @param outputs by name: the main one, and those for missing rows, unused rows and errors where
   *     there are any
   * @param strategy never {@link JoinStrategy#AUTO}
   * @param note what a user should know about the strategy
   * @param inserts whether it adds members
   */
  public record Planned(
      Map<String, Flow> outputs,
      JoinStrategy strategy,
      @Nullable String note,
      Diagnosis diagnosis,
      boolean inserts) {
    Planned(
        Map<String, Flow> outputs,
        JoinStrategy strategy,
        @Nullable String note,
        Diagnosis diagnosis) {
      this(outputs, strategy, note, diagnosis, false);
    }
  }

  /**
   * Starts on a job.
   *
   * @param heap of each JVM that will run tasks; side inputs may take half
   * @param insertsMembers false for a preview, in which new keys go on without a match
   */
  public LookupBuilder(Variables variables, long heap, boolean insertsMembers) {
    this.variables = variables;
    this.insertsMembers = insertsMembers;
    spareHeap = heap / 2;
  }

  /** Looks up in a reference. */
  public Planned apply(Step step, Flow input, Reference reference, LookupSettings settings) {
    MatchRule rule = MatchRuleBinder.of(settings, input.schema(), reference);
    boolean inserts = settings.missing() == MissingPolicy.INSERT;
    MissingPolicy first =
        inserts
            ? (insertsMembers ? MissingPolicy.REDIRECT : MissingPolicy.KEEP)
            : settings.missing();
    JoinSpec join = JoinSpec.of(reference.name(), rule, settings, first);
    String unqueryable =
        settings.strategy() == JoinStrategy.QUERY ? whyNotQueried(reference, rule, settings) : null;
    Planned planned =
        switch (settings.strategy() == JoinStrategy.AUTO || unqueryable != null
            ? choose(reference, rule)
            : settings.strategy()) {
          case QUERY -> query(step, input, reference, join, settings.cacheRows());
          case COGROUP -> cogroup(step, input, reference, join, unqueryable);
          case SIDE_INPUT, AUTO -> sideInput(step, input, reference, join, unqueryable);
        };
    if (inserts && insertsMembers) {
      planned = insert(step, planned, reference, join, settings);
    }
    Flow used = planned.outputs().remove(JoinSpec.USED);
    if (used != null) {
      planned.outputs().put(UNUSED, UnusedRows.of(step, used, reference, rule));
    }
    return planned;
  }

  /** Looks up by the user's own SQL. */
  public Planned apply(Step step, Flow input, RowQuery query, LookupSettings settings) {
    JoinSpec join = join(input.schema(), query, settings);
    Flow joined =
        input.apply(
            step,
            new QueryJoin(join, new QueryJoin.ByOwnSql(query), settings.cacheRows()),
            join.output());
    return new Planned(
        outputs(step, joined, join), JoinStrategy.QUERY, null, Diagnosis.ofKeysAlone(join.rule()));
  }

  static JoinSpec join(Schema input, RowQuery query, LookupSettings settings) {
    if (settings.missing() == MissingPolicy.INSERT) {
      throw KeywayException.invalid(
          "missing: insert needs a table to insert into; use from and match in place of query");
    }
    MatchRule rule = MatchRuleBinder.of(settings, input, query);
    return JoinSpec.of("the query's result", rule, settings, settings.missing());
  }

  /** Why asking for keys could not give the same rows as reading the reference, or null. */
  static @Nullable String whyNotQueried(
      Reference reference, MatchRule rule, LookupSettings settings) {
    DatabaseSource source = reference.database();
    if (source == null) {
      return reference.name() + " is not read from a database, so there is nothing to query";
    }
    if (rule.equalities().isEmpty()) {
      return "there is no equality to query by, so " + reference.name() + " is read once";
    }
    if (rule.isFuzzy()) {
      return "a fuzzy lookup learns from all the rows, so " + reference.name() + " is read once";
    }
    boolean needsOwnOrder = source.tableId() == null && settings.picksByOrder();
    return needsOwnOrder ? "the query's own order decides what is first, so it is read once" : null;
  }

  private JoinStrategy choose(Reference reference, MatchRule rule) {
    // Without an equality, a cogroup would need all the rows in memory too, and on one thread.
    boolean isIndivisible = rule.isFuzzy() && rule.equalities().isEmpty();
    return isIndivisible || heapNeeded(reference, rule) <= Math.max(0, spareHeap)
        ? JoinStrategy.SIDE_INPUT
        : JoinStrategy.COGROUP;
  }

  /** What one more side input would take. Lookups share a reference's rows, but no fuzzy index. */
  private long heapNeeded(Reference reference, MatchRule rule) {
    Size size = reference.rows().size();
    return (inMemory.contains(reference) ? 0 : ExchangeSource.heapNeeded(size))
        + (rule.isFuzzy() ? SimilarText.heapNeeded(size.bytes()) : 0);
  }

  private Planned sideInput(
      Step step, Flow input, Reference reference, JoinSpec join, @Nullable String note) {
    spareHeap -= heapNeeded(reference, join.rule());
    inMemory.add(reference);
    Exchange rows = reference.broadcast(step);
    Flow joined = input.apply(step, new SideInputJoin(join, rows), join.output(), rows);
    return new Planned(
        outputs(step, joined, join),
        JoinStrategy.SIDE_INPUT,
        note,
        Diagnosis.of(join.rule(), rows));
  }

  private static Planned cogroup(
      Step step, Flow input, Reference reference, JoinSpec join, @Nullable String note) {
    int buckets = Math.max(reference.rows().buckets(), input.isCarried() ? input.buckets() : 1);
    Exchange build = reference.rows().exchange(step, join.rule().referenceKeys(), buckets);
    Exchange probe = input.exchange(step, join.rule().inputKeys(), buckets);
    Flow joined = input.cogroup(step, build, probe, new BucketJoin(join), join.output());
    return new Planned(
        outputs(step, joined, join), JoinStrategy.COGROUP, note, Diagnosis.of(join.rule(), build));
  }

  private static Planned query(
      Step step, Flow input, Reference reference, JoinSpec join, int cacheRows) {
    DatabaseSource source = requireNonNull(reference.database());
    KeyQuery query = source.byKeys(reference.columns(), join.rule());
    Flow joined =
        input.apply(
            step, new QueryJoin(join, new QueryJoin.ByKeys(query), cacheRows), join.output());
    return new Planned(
        outputs(step, joined, join),
        JoinStrategy.QUERY,
        query.note(),
        Diagnosis.of(join.rule(), source, reference.columns()));
  }

  private static Map<String, Flow> outputs(Step step, Flow joined, JoinSpec join) {
    Map<String, Flow> outputs = RowSteps.outputs(step, join.rule().input(), joined);
    if (join.missing() == MissingPolicy.REDIRECT) {
      outputs.put(JoinSpec.MISSING, joined.sibling(JoinSpec.MISSING, join.rule().input()));
    }
    if (join.notesUsed()) {
      Schema columns = join.rule().reference().select(join.rule().referenceColumns());
      outputs.put(JoinSpec.USED, joined.sibling(JoinSpec.USED, columns));
    }
    return outputs;
  }

  /**
   * Inserts the keys that missed, joins their rows to the new members, and flattens both branches.
   */
  private Planned insert(
      Step step, Planned first, Reference reference, JoinSpec join, LookupSettings settings) {
    MatchRule rule = join.rule();
    Map<String, Flow> outputs = new LinkedHashMap<>(first.outputs());
    Flow missing = requireNonNull(outputs.remove(JoinSpec.MISSING));
    InsertMembers inserting = members(reference, rule, settings, variables);
    if (step.redirectsErrors()) {
      missing = missing.apply(step, new ScreenMembers(inserting), rule.input());
      outputs.merge(
          Flow.ERRORS, missing.sibling(Flow.ERRORS, RowErrors.schema(rule.input())), Flow::rejoin);
    }
    Exchange rows = missing.exchange(step, rule.inputKeys(), missing.buckets());
    Exchange keys =
        missing.isCarried()
            ? missing
                .group(step, rows, inserting::deduplicate, rule.input())
                .exchange(step, rule.inputKeys(), rows.buckets())
            : rows;
    Exchange members =
        missing
            .groupAll(step, keys, inserting, rule.reference())
            .exchange(step, rule.referenceKeys(), rows.buckets());
    JoinSpec retry = join.retry(settings);
    outputs(step, missing.cogroup(step, members, rows, new BucketJoin(retry), join.output()), retry)
        .forEach((name, branch) -> outputs.merge(name, branch, Flow::rejoin));
    return new Planned(outputs, first.strategy(), first.note(), first.diagnosis(), true);
  }

  static InsertMembers members(
      Reference reference, MatchRule rule, LookupSettings settings, Variables variables) {
    DatabaseSource source = reference.database();
    if (source == null) {
      throw KeywayException.invalid(
          "missing: insert needs a table as its reference, with no cache, and "
              + reference.name()
              + " is not one");
    }
    if (rule.memberConditions().isEmpty()) {
      throw KeywayException.invalid(
          "missing: insert needs an equality or a ~ in match, to give the new member its key");
    }
    InsertSettings insert = settings.insert();
    List<Expression> values = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    insert
        .values()
        .forEach(
            (column, sql) -> {
              Expression value = RowSteps.expression(column, sql, rule.input(), variables);
              values.add(value);
              fields.add(new Field(column, value.type()));
            });
    MemberSettings member =
        new MemberSettings(
            new Schema(fields),
            insert.generate(),
            insert.call(),
            List.copyOf(settings.take().keySet()),
            variables);
    return new InsertMembers(
        rule,
        MemberTable.plan(source, reference.columns(), rule, member),
        values,
        settings.maxMissing());
  }
}
