package dev.keyway.spill;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Schema;
import dev.keyway.io.Size;
import dev.keyway.match.sort.RowOrder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Sorts any number of rows in a fixed heap. What fits is sorted in memory; more is written as
 * sorted runs, and merged.
 */
public final class ExternalSorter implements AutoCloseable {
  /** A merge holds a page of each run. */
  private static final int RUN_PAGE_BYTES = 512 << 10;

  private static final int SORT_BYTES_A_ROW = 24;

  private final Schema schema;
  private final RowOrder order;
  private final long heap;
  private final BatchBuilder unsorted;
  private final PagedRows spilled;
  private final Deque<Run> runs = new ArrayDeque<>();
  private long largestPage = 1;

  /**
   * Starts with no rows.
   *
   * @param expected about how much will come, so that room can be made once
   * @param folder where it spills the rows that do not fit in the heap
   */
  public ExternalSorter(Schema schema, RowOrder order, Size expected, long heap, Path folder) {
    this.schema = schema;
    this.order = order;
    this.heap = heap;
    double shareThatFits =
        Math.min(1, (double) heap / Math.max(1, heapNeeded(expected.rows(), expected.bytes())));
    unsorted = new BatchBuilder(schema, (int) (expected.rows() * shareThatFits));
    spilled = new PagedRows(schema, 0, folder);
  }

  private static long heapNeeded(long rows, long bytes) {
    return bytes * 5 / 4 + rows * SORT_BYTES_A_ROW;
  }

  /** Adds rows. Any columns after those of the schema are left out. */
  public void add(Batch rows) {
    if (heapNeeded(unsorted.size(), unsorted.byteSize()) > heap) {
      spill();
    }
    unsorted.appendAll(rows);
  }

  private void spill() {
    writeRun(pages -> sort(unsorted, pages));
  }

  /** Hands on all the rows in order, in batches that have some. Call it once. */
  public void drain(Consumer<Batch> output) {
    Consumer<Batch> bounded = batch -> cut(batch, Batch.BYTES, output);
    if (runs.isEmpty()) {
      sort(unsorted, bounded);
      return;
    }
    spill();
    int mostRuns = (int) Math.max(2, heap / (4 * largestPage));
    while (runs.size() > mostRuns) {
      List<Run> oldest = Stream.generate(runs::remove).limit(mostRuns).toList();
      writeRun(pages -> merge(oldest, pages));
    }
    merge(runs, bounded);
  }

  private void writeRun(Consumer<Consumer<Batch>> source) {
    int first = spilled.pages();
    source.accept(batch -> cut(batch, RUN_PAGE_BYTES, this::writePage));
    runs.add(new Run(first, spilled.pages()));
  }

  private void writePage(Batch page) {
    largestPage = Math.max(largestPage, page.byteSize());
    spilled.add(page);
  }

  private void sort(BatchBuilder builder, Consumer<Batch> output) {
    Batch rows = builder.build();
    int[] sorted = order.sort(order.keys(rows));
    int[][] slices = new int[(sorted.length + Batch.ROWS - 1) / Batch.ROWS][];
    Arrays.setAll(
        slices,
        i ->
            Arrays.copyOfRange(
                sorted, i * Batch.ROWS, Math.min(sorted.length, (i + 1) * Batch.ROWS)));
    Column[] columns = rows.columns();
    rows = rows.select();
    // One column at a time stays in the processor's cache, and is then free to be collected.
    Column[][] gathered = new Column[slices.length][columns.length];
    for (int column = 0; column < columns.length; column++) {
      for (int i = 0; i < slices.length; i++) {
        gathered[i][column] = columns[column].gather(slices[i], slices[i].length).compact();
      }
      columns[column] = null;
    }
    for (int i = 0; i < slices.length; i++) {
      output.accept(rows.gather(slices[i], slices[i].length).withColumns(gathered[i]));
      gathered[i] = null;
    }
  }

  private static void cut(Batch rows, int mostBytes, Consumer<Batch> output) {
    if (rows.size() == 1 || rows.byteSize() <= mostBytes) {
      output.accept(rows);
    } else {
      cut(rows.slice(0, rows.size() / 2), mostBytes, output);
      cut(rows.slice(rows.size() / 2, rows.size()), mostBytes, output);
    }
  }

  /**
   * Merges in blocks. No unread row can come before the earliest end among the runs' pages, so the
   * rows up to there are taken from each page, and sorted in memory.
   */
  private void merge(Collection<Run> merged, Consumer<Batch> output) {
    List<Run> open = new ArrayList<>(merged);
    BatchBuilder block = new BatchBuilder(schema, Batch.ROWS);
    for (open.removeIf(Run::isExhausted); !open.isEmpty(); open.removeIf(Run::isExhausted)) {
      Batch earliest = Collections.min(open, this::comparePageEnds).keys;
      for (Run run : open) {
        int end =
            order.countUpTo(run.keys, run.next, run.keys.size(), earliest, earliest.size() - 1);
        block.appendRange(run.page, run.next, end);
        run.next = end;
      }
      sort(block, output);
    }
  }

  private int comparePageEnds(Run one, Run other) {
    return order.compare(one.keys, one.keys.size() - 1, other.keys, other.keys.size() - 1);
  }

  /** Some sorted pages, and how far they have been read. */
  private final class Run {
    private static final Batch NONE = new Batch(new Column[0], new long[0], 0);

    private final int endPage;
    private int nextPage;
    private Batch page = NONE;
    private Batch keys = NONE;
    private int next;

    Run(int firstPage, int endPage) {
      nextPage = firstPage;
      this.endPage = endPage;
    }

    /** Turns the page if it has been read, and says whether there was none left. */
    boolean isExhausted() {
      if (next == page.size()) {
        page = nextPage < endPage ? spilled.page(nextPage++) : NONE;
        keys = page.size() == 0 ? NONE : order.keys(page);
        next = 0;
      }
      return page.size() == 0;
    }
  }

  @Override
  public void close() throws IOException {
    spilled.close();
  }
}
