package dev.keyway.spill;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Schema;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A list of batches, called pages, that can be read in any order. The first ones stay in memory,
 * and the others go to a temporary file, which does not outlive the process.
 */
public final class PagedRows implements AutoCloseable {
  /** Readers that are near each other share a page, and so decode it once. */
  private static final int CACHED_PAGES = 2;

  private final Schema schema;
  private final Path folder;
  private final List<Batch> inMemory = new ArrayList<>();

  /** The number of each page's first row, and then the number of rows. */
  private final LongArrayList starts = LongArrayList.of(0);

  /** Where each page that is not in memory lies in the file. */
  private final LongArrayList offsets = new LongArrayList();

  private final Batch[] cached = new Batch[CACHED_PAGES];
  private final int[] cachedNumbers = new int[CACHED_PAGES];
  private final ByteBuilder frame = new ByteBuilder(0);
  private @Nullable FileChannel file;
  private long spareHeap;

  /**
   * Starts with no pages.
   *
   * @param heap how much it may hold in memory
   * @param folder where the file goes, if there is more
   */
  public PagedRows(Schema schema, long heap, Path folder) {
    this.schema = schema;
    this.folder = folder;
    spareHeap = heap;
    Arrays.fill(cachedNumbers, -1);
  }

  /** Adds a page, which must have rows. */
  public void add(Batch page) {
    starts.add(rows() + page.size());
    spareHeap -= page.byteSize();
    if (spareHeap >= 0) {
      inMemory.add(page);
      return;
    }
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile(folder, "pages-", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      long end = file.size();
      offsets.add(end);
      BatchCodec.encode(page, frame);
      frame.drainTo(Channels.newOutputStream(file.position(end)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int pages() {
    return starts.size() - 1;
  }

  public long rows() {
    return start(pages());
  }

  /** How many rows lie before a page. */
  public long start(int page) {
    return starts.getLong(page);
  }

  /** The page that holds a row, counted from 0. */
  public int pageOf(long row) {
    int found = Arrays.binarySearch(starts.elements(), 0, starts.size(), row);
    return found >= 0 ? found : -found - 2;
  }

  public Batch page(int number) {
    if (number < inMemory.size()) {
      return inMemory.get(number);
    }
    int slot = number % CACHED_PAGES;
    if (cachedNumbers[slot] != number) {
      cached[slot] = read(offsets.getLong(number - inMemory.size()));
      cachedNumbers[slot] = number;
    }
    return cached[slot];
  }

  private Batch read(long offset) {
    try {
      return requireNonNull(
          BatchCodec.read(Channels.newInputStream(requireNonNull(file).position(offset)), schema));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
