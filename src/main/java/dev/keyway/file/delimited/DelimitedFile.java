package dev.keyway.file.delimited;

import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.text.SplitScanner;
import dev.keyway.file.text.TextFile;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.List;

/** One file of delimited text, whose columns are all undeclared text. */
public final class DelimitedFile implements Source {
  private static final long SMALLEST_SPLIT = 2 << 20;
  private static final long LARGEST_SPLIT = 32 << 20;
  private static final int MOST_SPLITS = 2000;
  private static final int SPLITS_A_WORKER = 8;

  private final TextFile file;
  private final DelimitedLayout layout;
  private final Schema schema;

  public DelimitedFile(String path, FileSettings settings) throws IOException {
    file = TextFile.open(path, settings.encoding());
    layout = DelimitedLayout.read(file, settings);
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
  List<Split> splits(int[] columns, long splitBytes) {
    return SplitScanner.ranges(file, layout.syntax(), splitBytes).stream()
        .<Split>map(
            range -> new DelimitedSplit(file, layout, schema.select(columns), columns, range))
        .toList();
  }
}
