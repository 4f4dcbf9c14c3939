package dev.keyway.file.text;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import it.unimi.dsi.fastutil.longs.LongArrayFIFOQueue;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** One file of records in text, whose columns are all undeclared text. */
public final class TextSource implements Source {
  private static final long SMALLEST_SPLIT = 2 << 20;
  private static final long LARGEST_SPLIT = 16 << 20;
  private static final int MOST_SPLITS = 2000;
  private static final int SPLITS_A_WORKER = 8;

  private final TextFile file;
  private final FileSettings settings;
  private final TextLayout layout;
  private final Function<int[], FieldCutter> cutters;
  private final Schema schema;

  /**
   * Reads nothing yet.
   *
   * @param cutters gives what finds the columns at some positions
   */
  public TextSource(
      TextFile file,
      FileSettings settings,
      TextLayout layout,
      Function<int[], FieldCutter> cutters) {
    this.file = file;
    this.settings = settings;
    this.layout = layout;
    this.cutters = cutters;
    schema = Headers.schema(layout.names(), settings.format());
  }

  @Override
  public String name() {
    return file.path();
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Size estimate(int[] columns) {
    long rows = file.textSize() / layout.rowBytes() + 1;
    return new Size(rows, file.textSize() + rows * 8 * (columns.length + 1));
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    long even = Math.min(LARGEST_SPLIT, file.size() / ((long) SPLITS_A_WORKER * parallelism));
    return splits(columns, Math.max(Math.max(SMALLEST_SPLIT, even), file.size() / MOST_SPLITS));
  }

  /** Splits of about the given size. */
  public List<Split> splits(int[] columns, long splitBytes) {
    List<SplitScanner.Range> ranges = SplitScanner.ranges(file, layout.syntax(), splitBytes);
    long footerLine = footerLine(ranges);
    FieldCutter cutter = cutters.apply(columns);
    Schema selected = schema.select(columns);
    return ranges.stream()
        .<Split>map(
            range -> new TextSplit(file, settings, layout, footerLine, selected, cutter, range))
        .toList();
  }

  /** The first line of {@code footer_rows}, which is sought from the last range back. */
  private long footerLine(List<SplitScanner.Range> ranges) {
    long line = Long.MAX_VALUE;
    int wanted = settings.get(FileOptions.FOOTER_ROWS);
    for (int range = ranges.size() - 1; range >= 0 && wanted > 0; range--) {
      LongArrayFIFOQueue last = lastRows(ranges.get(range), wanted);
      line = last.isEmpty() ? line : last.firstLong();
      wanted -= last.size();
    }
    return line;
  }

  /** The lines of the last rows of a range. */
  private LongArrayFIFOQueue lastRows(SplitScanner.Range range, int most) {
    LongArrayFIFOQueue last = new LongArrayFIFOQueue();
    LineFilter filter = new LineFilter(file.path(), settings.find(TextOptions.LINES).orElse(null));
    try (RecordReader reader =
        new RecordReader(file, layout.syntax(), range.from(), range.to(), range.firstLine())) {
      while (reader.fill()) {
        while (reader.next()) {
          if (layout.isInBody(reader) && filter.passes(reader)) {
            last.enqueue(reader.line());
          }
          if (last.size() > most) {
            last.dequeueLong();
          }
        }
      }
    } catch (IOException e) {
      throw KeywayException.failed(Storage.cannotRead(file.path(), e), e);
    }
    return last;
  }
}
