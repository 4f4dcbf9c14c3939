package dev.keyway.lookup;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.engine.Context;
import dev.keyway.engine.RowErrors;
import dev.keyway.engine.Stage;
import dev.keyway.jdbc.read.KeyQuery;
import dev.keyway.jdbc.read.RowQuery;
import dev.keyway.match.Index;
import dev.keyway.match.Keys;
import dev.keyway.match.Matcher;
import dev.keyway.match.hash.KeyTable;
import dev.keyway.spill.HeapBudget;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Joins with the candidates that a database gives for batches of keys, remembering recent ones. */
record QueryJoin(JoinSpec join, Candidates candidates, int cacheRows) implements Stage {
  private static final int ROWS_A_FETCH = 32 * Batch.ROWS;
  private static final long BYTES_A_FETCH =
      Math.min(4L * Batch.BYTES, HeapBudget.QUERY_BATCH.bytes());

  /** Where candidates come from. */
  interface Candidates extends Serializable {
    /**
     * A superset of the candidates of rows whose keys are distinct.
     *
     * @param rejects hears of the rows whose values the database cannot take
     */
    Batch fetch(Batch rows, Rejects rejects, Context context);

    /** Whether threads must take turns, so that none asks what another is asking. */
    boolean asksOnce();
  }

  /** A table or a query, by its keys. */
  record ByKeys(KeyQuery query) implements Candidates {
    @Override
    public Batch fetch(Batch rows, Rejects rejects, Context context) {
      return context
          .shared("fetcher " + context.step().name(), KeyQuery.Fetcher.class, query::open)
          .fetch(rows);
    }

    @Override
    public boolean asksOnce() {
      return false;
    }
  }

  /** The user's own SQL. Each answer is followed by the values that were asked. */
  record ByOwnSql(RowQuery query) implements Candidates {
    @Override
    public Batch fetch(Batch rows, Rejects rejects, Context context) {
      BatchBuilder builder = new BatchBuilder(query.schema());
      query.ask(rows, rejects, builder);
      Batch answers = builder.build();
      int[] askers = new int[answers.size()];
      for (int row = 0; row < askers.length; row++) {
        askers[row] = (int) answers.origin(row);
      }
      for (int parameter : query.parameters()) {
        answers =
            answers.with(answers.width(), rows.column(parameter).gather(askers, askers.length));
      }
      return answers;
    }

    @Override
    public boolean asksOnce() {
      return true;
    }
  }

  /** For how many rows to fetch at once. It starts small, in case the candidates are long. */
  private static final class FetchSize {
    private static final int FIRST_ROWS = 256;
    private static final int MOST_GROWTH = 32;

    private int rows = FIRST_ROWS;

    synchronized int rows() {
      return rows;
    }

    synchronized void learn(Batch found) {
      long bytesARow = Math.max(1, found.byteSize() / Math.max(1, found.size()));
      long fitting = Math.max(1, HeapBudget.QUERY_BATCH.bytes() / bytesARow);
      rows = (int) Math.min(fitting, Math.min(2L * ROWS_A_FETCH, (long) MOST_GROWTH * rows));
    }
  }

  /** The keys that the database could not take in one fetch, and why. */
  private static final class Refusals {
    private final KeyTable keys = new KeyTable(0);
    private final List<String> problems = new ArrayList<>();

    /** Notes the problems of some distinct keys, by their positions. */
    void add(Column asked, Map<Integer, String> refused) {
      int[] rows = refused.keySet().stream().mapToInt(Integer::intValue).toArray();
      keys.add(asked.gather(rows, rows.length));
      problems.addAll(refused.values());
    }

    /** Redirects every row with such a key, and returns the others. */
    Batch screen(Batch batch, Keys inputKeys, Context context) {
      if (problems.isEmpty()) {
        return batch;
      }
      RowErrors errors = context.errors(batch);
      int[] numbers = keys.find(inputKeys.encode(batch, (row, problem) -> {}));
      for (int row = 0; row < numbers.length; row++) {
        if (numbers[row] != KeyTable.NONE) {
          errors.reject(row, problems.get(numbers[row]));
        }
      }
      return errors.settle(batch);
    }
  }

  /** What the user's own SQL has answered is never dropped early, since it may have effects. */
  private CandidateCache cache(Context context) {
    String step = context.step().name();
    Schema schema = join.rule().reference();
    boolean isUnset = cacheRows == LookupSettings.CACHE_WHAT_FITS;
    if (isUnset && !candidates.asksOnce()) {
      return Caches.of(context).get(step, schema);
    }
    int rows = isUnset ? LookupSettings.USUAL_CACHE_ROWS : cacheRows;
    return context.shared(
        "cache " + step, CandidateCache.class, () -> new CandidateCache(schema, rows));
  }

  @Override
  public Operator open(Context context) {
    return open(context, cache(context));
  }

  Operator open(Context context, CandidateCache cache) {
    JoinOperator joiner = new JoinOperator(join, context);
    FetchSize size =
        context.shared("fetch size " + context.step().name(), FetchSize.class, FetchSize::new);
    List<Batch> waiting = new ArrayList<>();
    return new Operator() {
      private long rows;
      private long bytes;

      @Override
      public void accept(Batch batch) {
        waiting.add(batch);
        rows += batch.size();
        bytes += batch.byteSize();
        if (rows >= ROWS_A_FETCH || bytes >= BYTES_A_FETCH) {
          flush();
        }
      }

      private void flush() {
        List<Batch> next = new ArrayList<>();
        int room = size.rows();
        for (Batch batch : waiting) {
          for (int from = 0; from < batch.size(); ) {
            int count = Math.min(room, batch.size() - from);
            next.add(batch.slice(from, from + count));
            from += count;
            room -= count;
            if (room == 0) {
              joinAll(next);
              next.clear();
              room = size.rows();
            }
          }
        }
        if (!next.isEmpty()) {
          joinAll(next);
        }
        waiting.clear();
        rows = 0;
        bytes = 0;
      }

      private void joinAll(List<Batch> batches) {
        Refusals refusals = new Refusals();
        Batch found;
        synchronized (candidates.asksOnce() ? cache : this) {
          found = find(batches, cache, refusals, context);
        }
        size.learn(found);
        Matcher matcher = new Matcher(join.rule(), found, failing());
        Keys inputKeys = join.rule().inputKeys();
        batches.forEach(batch -> joiner.join(refusals.screen(batch, inputKeys, context), matcher));
      }

      @Override
      public void finish() {
        if (!waiting.isEmpty()) {
          flush();
        }
        joiner.finish();
      }
    };
  }

  /**
   * The candidates of some batches' keys: from the cache, and for the other keys from the database.
   */
  private Batch find(
      List<Batch> batches, CandidateCache cache, Refusals refusals, Context context) {
    Keys inputKeys = join.rule().inputKeys();
    int rowCount = batches.stream().mapToInt(Batch::size).sum();
    Schema reference = join.rule().reference();
    // Few of the rows may have keys of their own, so a wide reference starts with less room.
    BatchBuilder found =
        new BatchBuilder(reference, Math.min(rowCount, 2 * ROWS_A_FETCH / (reference.size() + 1)));
    BatchBuilder unknown = new BatchBuilder(join.rule().input());
    KeyTable seen = new KeyTable(rowCount);
    for (Batch batch : batches) {
      BitSet unreadable = new BitSet();
      Column keys = inputKeys.encode(batch, (row, problem) -> unreadable.set(row));
      int[] fresh = unseen(keys, unreadable, seen);
      CandidateCache.Answer answer = cache.find(keys.gather(fresh, fresh.length));
      found.appendAll(answer.young());
      found.appendAll(answer.old());
      int[] uncached = Arrays.stream(answer.unknown()).map(key -> fresh[key]).toArray();
      unknown.appendAll(batch.gather(uncached, uncached.length));
    }
    if (unknown.size() > 0) {
      Batch rows = unknown.build();
      fetch(rows, inputKeys.encode(rows, Rejects.FAIL), cache, found, refusals, context);
    }
    return found.build();
  }

  /** Fails the run on a candidate's unreadable value. */
  private Rejects failing() {
    return (row, problem) -> Rejects.FAIL.reject(row, join.reference() + ", " + problem);
  }

  /** The first row of each readable key that is new to a table, which then has it. */
  private static int[] unseen(Column keys, BitSet unreadable, KeyTable seen) {
    int next = seen.size();
    int[] numbers =
        seen.add(
            unreadable.isEmpty()
                ? keys
                : keys.gather(
                    IntStream.range(0, keys.size())
                        .map(row -> unreadable.get(row) ? -1 : row)
                        .toArray(),
                    keys.size()));
    int[] fresh = new int[seen.size() - next];
    for (int row = 0, count = 0; row < numbers.length; row++) {
      if (numbers[row] == next + count) {
        fresh[count++] = row;
      }
    }
    return fresh;
  }

  /** The fetched rows of some keys. The database may give more than was asked. */
  private static CandidateCache.Entries entries(Column keys, Batch fetched, Index index) {
    int[] groups = index.find(keys);
    int[] counts = new int[groups.length];
    int[] kept = new int[fetched.size()];
    int count = 0;
    for (int key = 0; key < groups.length; key++) {
      int group = groups[key];
      counts[key] = group == KeyTable.NONE ? 0 : index.start(group + 1) - index.start(group);
      for (int i = 0; i < counts[key]; i++) {
        kept[count++] = index.row(index.start(group) + i);
      }
    }
    return new CandidateCache.Entries(keys, counts, fetched.gather(kept, count));
  }

  private void fetch(
      Batch rows,
      Column asked,
      CandidateCache cache,
      BatchBuilder found,
      Refusals refusals,
      Context context) {
    Map<Integer, String> refused = new TreeMap<>();
    Batch fetched =
        candidates.fetch(
            rows,
            context.step().redirectsErrors() ? refused::putIfAbsent : context.failing(rows),
            context);
    Column keys = asked;
    if (!refused.isEmpty()) {
      refusals.add(asked, refused);
      int[] taken =
          IntStream.range(0, rows.size()).filter(row -> !refused.containsKey(row)).toArray();
      keys = asked.gather(taken, taken.length);
    }

    CandidateCache.Entries entries =
        entries(keys, fetched, new Index(fetched, join.rule().referenceKeys(), failing()));
    found.appendAll(entries.rows());
    cache.put(entries);
  }
}
