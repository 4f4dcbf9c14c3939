package dev.keyway.file.parquet;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.match.hash.KeyTable;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.io.api.Binary;

/**
 * Encodes a chunk of text or bytes: as numbers in a dictionary until that is full, and then
 * plainly. It numbers a batch at a time, since Parquet's own writer, which searches and compares
 * each value, makes a load take twice as long.
 */
final class TextChunkWriter implements ChunkWriter {
  private static final int PAGE_ROWS = ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT;
  private static final int PAGE_BYTES = ParquetProperties.DEFAULT_PAGE_SIZE;

  private final ParquetColumn column;
  private final int dictionaryBytes;
  private final ChunkPages pages;
  private final KeyTable known = new KeyTable(0);
  private final ByteBuilder dictionary = new ByteBuilder(0);

  /** For each row of the page, its value's number, or {@link KeyTable#NONE} for NULL. */
  private final IntArrayList numbers = new IntArrayList();

  private final ByteBuilder plain = new ByteBuilder(0);
  private Statistics<?> statistics;
  private boolean isPlain;
  private long textBytes;

  TextChunkWriter(ParquetColumn column, int dictionaryBytes) {
    this.column = column;
    this.dictionaryBytes = dictionaryBytes;
    pages = new ChunkPages(column);
    statistics = Statistics.createStats(column.ordered());
  }

  @Override
  public void write(Column values) throws IOException {
    for (int row = 0; row < values.size(); row++) {
      textBytes += values.length(row);
    }
    if (isPlain) {
      addPlain(values);
    } else {
      addNumbered(values);
    }
    boolean fillsDictionary = !isPlain && dictionary.size() >= dictionaryBytes;
    if (fillsDictionary || numbers.size() >= PAGE_ROWS || plain.size() >= PAGE_BYTES) {
      endPage();
    }
    isPlain |= fillsDictionary;
  }

  private void addNumbered(Column values) {
    int next = known.size();
    int[] found = known.add(values);
    IntArrayList fresh = new IntArrayList();
    for (int row = 0; next < known.size(); row++) {
      if (found[row] == next) {
        fresh.add(row);
        next++;
      }
    }
    append(values, fresh, dictionary);
    numbers.addElements(numbers.size(), found);
  }

  private void addPlain(Column values) {
    IntArrayList present = new IntArrayList(values.size());
    for (int row = 0; row < values.size(); row++) {
      numbers.add(values.isNull(row) ? KeyTable.NONE : 0);
      if (!values.isNull(row)) {
        present.add(row);
      }
    }
    append(values, present, plain);
  }

  /** Writes some values, each after its length, and notes the least and the greatest. */
  private void append(Column values, IntArrayList rows, ByteBuilder out) {
    if (rows.isEmpty()) {
      return;
    }
    int least = rows.getInt(0);
    int greatest = least;
    for (int i = 0; i < rows.size(); i++) {
      int row = rows.getInt(i);
      out.writeInt(Integer.reverseBytes(values.length(row)));
      out.write(values.bytes(), values.offset(row), values.length(row));
      least = values.compare(row, values, least) < 0 ? row : least;
      greatest = values.compare(row, values, greatest) > 0 ? row : greatest;
    }
    for (int row : new int[] {least, greatest}) {
      statistics.updateStats(
          Binary.fromReusedByteArray(values.bytes(), values.offset(row), values.length(row)));
    }
  }

  private void endPage() throws IOException {
    boolean isNumbered = !isPlain && known.size() > 0;
    int width = BytesUtils.getWidthFromMaxInt(Math.max(1, known.size() - 1));
    try (RunLengthBitPackingHybridEncoder levels = encoder(1);
        RunLengthBitPackingHybridEncoder entries = encoder(width)) {
      for (int row = 0; row < numbers.size(); row++) {
        int number = numbers.getInt(row);
        levels.writeInt(number == KeyTable.NONE ? 0 : ParquetEncoder.PRESENT);
        if (number == KeyTable.NONE) {
          statistics.incrementNumNulls();
        } else if (isNumbered) {
          entries.writeInt(number);
        }
      }
      BytesInput presence = levels.toBytes();
      BytesInput values =
          isNumbered
              ? BytesInput.concat(BytesInput.from(new byte[] {(byte) width}), entries.toBytes())
              : BytesInput.from(plain.array(), 0, plain.size());
      pages.writePage(
          BytesInput.concat(BytesInput.fromInt((int) presence.size()), presence, values),
          numbers.size(),
          numbers.size(),
          statistics,
          Encoding.RLE,
          Encoding.RLE,
          isNumbered ? Encoding.RLE_DICTIONARY : Encoding.PLAIN);
    }
    numbers.clear();
    plain.resize(0);
    statistics = Statistics.createStats(column.ordered());
  }

  private static RunLengthBitPackingHybridEncoder encoder(int width) {
    return new RunLengthBitPackingHybridEncoder(
        width, PAGE_ROWS / Byte.SIZE, PAGE_BYTES, HeapByteBufferAllocator.getInstance());
  }

  @Override
  public EncodedChunk finish() throws IOException {
    if (!numbers.isEmpty()) {
      endPage();
    }
    if (known.size() > 0) {
      BytesInput entries = BytesInput.from(dictionary.array(), 0, dictionary.size());
      pages.writeDictionaryPage(new DictionaryPage(entries, known.size(), Encoding.PLAIN));
    }
    EncodedChunk chunk = pages.finish();
    // A dictionary would hide from a reader how much memory the values take.
    chunk
        .metadata()
        .setSize_statistics(new SizeStatistics().setUnencoded_byte_array_data_bytes(textBytes));
    return chunk;
  }
}
