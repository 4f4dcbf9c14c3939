package dev.keyway.file.parquet;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.Type;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.dictionary.DictionaryValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Reads one column of one row group, holding only its dictionary and one page at a time. */
final class ParquetChunk {
  /** The most bytes in one page. */
  static final int LARGEST_PAGE = 128 << 20;

  /** Where a chunk lies, how it is packed, and the size of its values as far as it tells. */
  record Stored(long start, long length, CompressionCodec codec, long unpackedBytes)
      implements Serializable {
    static Stored of(ColumnMetaData chunk) {
      long dictionary = chunk.dictionary_page_offset;
      return new Stored(
          dictionary > 0 && dictionary < chunk.data_page_offset
              ? dictionary
              : chunk.data_page_offset,
          chunk.total_compressed_size,
          chunk.codec,
          Math.max(
              chunk.total_uncompressed_size,
              chunk.isSetSize_statistics()
                  ? chunk.size_statistics.unencoded_byte_array_data_bytes
                  : 0));
    }
  }

  private final InputStream in;
  private final Stored chunk;
  private final Type type;
  private final ParquetDecoder decoder;
  private final ColumnDescriptor descriptor;

  private Column dictionary;
  private @Nullable ValuesReader levels;
  private ValuesReader values = new DictionaryValuesReader(null);
  private int left;

  /**
   * Reads up to {@code readAhead} bytes at once, since in object storage each seek is a request.
   */
  ParquetChunk(SeekableByteChannel channel, ParquetColumn column, Stored chunk, int readAhead) {
    in =
        new BufferedInputStream(
            new Cursor(channel, chunk.start),
            (int) Math.max(512, Math.min(readAhead, chunk.length)));
    this.chunk = chunk;
    type = column.type();
    decoder = ParquetDecoder.of(column);
    dictionary = Column.of(type);
    descriptor =
        new ColumnDescriptor(
            new String[] {column.name()}, column.primitive(), 0, column.isOptional() ? 1 : 0);
  }

  /** How many rows {@link #read} can give at once: at least one. The chunk must have rows left. */
  int available() throws IOException {
    while (left <= 0) {
      readPage();
    }
    return left;
  }

  Column read(int rows) {
    left -= rows;
    if (!(values instanceof DictionaryValuesReader)) {
      return decode(values, levels, rows);
    }
    int[] entries = new int[rows];
    for (int row = 0; row < rows; row++) {
      entries[row] =
          levels == null || levels.readInteger() != 0
              ? Objects.checkIndex(values.readValueDictionaryId(), dictionary.size())
              : -1;
    }
    return dictionary.gather(entries, rows);
  }

  private Column decode(ValuesReader in, @Nullable ValuesReader presence, int rows) {
    ColumnBuilder out = new ColumnBuilder(type, Math.min(rows, Batch.ROWS));
    for (int row = 0; row < rows; row++) {
      if (presence == null || presence.readInteger() != 0) {
        decoder.decode(in, out);
      } else {
        out.appendNull();
      }
    }
    return out.build();
  }

  private void readPage() throws IOException {
    PageHeader header = Util.readPageHeader(in);
    if (Math.max(header.compressed_page_size, header.uncompressed_page_size) > LARGEST_PAGE) {
      throw new IOException(
          "a page is larger than the limit of 128 MB; write the file with smaller pages");
    }
    byte[] stored = IOUtils.readFully(in, header.compressed_page_size);

    if (header.isSetCrc() && header.crc != checksum(stored, stored.length)) {
      throw new IOException("the file is damaged: a page does not match its checksum");
    }
    int size = header.uncompressed_page_size;
    if (header.isSetDictionary_page_header()) {
      int entries = header.dictionary_page_header.num_values;
      dictionary =
          decode(
              start(
                  Encoding.PLAIN.getValuesReader(descriptor, ValuesType.VALUES),
                  entries,
                  stream(unpack(stored, 0, size))),
              null,
              entries);
    } else if (header.isSetData_page_header()) {
      left = header.data_page_header.num_values;
      ByteBufferInputStream page = stream(unpack(stored, 0, size));
      Encoding encoding =
          Encoding.valueOf(header.data_page_header.definition_level_encoding.name());
      startPage(
          encoding.getValuesReader(descriptor, ValuesType.DEFINITION_LEVEL),
          page,
          header.data_page_header.encoding.name(),
          page);
    } else if (header.isSetData_page_header_v2()) {
      startSecondVersion(header.data_page_header_v2, stored, size);
    }
  }

  /** Such a page keeps its levels unpacked, and their length in its header. */
  private void startSecondVersion(DataPageHeaderV2 header, byte[] stored, int size)
      throws IOException {
    left = header.num_values;
    int length = header.definition_levels_byte_length;
    int start = header.repetition_levels_byte_length + length;
    ByteBuffer prefixed =
        ByteBuffer.allocate(4 + Math.min(length, stored.length))
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(length)
            .put(stored, start - length, length);
    byte[] body =
        header.is_compressed
            ? unpack(stored, start, size - start)
            : Arrays.copyOfRange(stored, start, stored.length);
    startPage(
        new RunLengthBitPackingHybridValuesReader(1),
        stream(prefixed.array()),
        header.encoding.name(),
        stream(body));
  }

  private void startPage(
      ValuesReader presence,
      ByteBufferInputStream levelBytes,
      String encodingName,
      ByteBufferInputStream body)
      throws IOException {
    levels = descriptor.getMaxDefinitionLevel() == 0 ? null : start(presence, left, levelBytes);
    Encoding encoding = Encoding.valueOf(encodingName);
    values =
        start(
            encoding.usesDictionary()
                ? new DictionaryValuesReader(null)
                : encoding.getValuesReader(descriptor, ValuesType.VALUES),
            left,
            body);
  }

  private static ValuesReader start(ValuesReader reader, int count, ByteBufferInputStream bytes)
      throws IOException {
    reader.initFromPage(count, bytes);
    return reader;
  }

  private static ByteBufferInputStream stream(byte[] bytes) {
    return ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes));
  }

  private byte[] unpack(byte[] stored, int from, int size) throws IOException {
    if (size == 0) {
      return new byte[0];
    }
    return switch (chunk.codec) {
      case UNCOMPRESSED -> from == 0 ? stored : Arrays.copyOfRange(stored, from, stored.length);
      case SNAPPY -> unpack(new SnappyDecompressor(), stored, from, size);
      case ZSTD -> unpack(new ZstdDecompressor(), stored, from, size);
      case LZ4_RAW -> unpack(new Lz4Decompressor(), stored, from, size);
      case GZIP -> {
        try (InputStream in =
            new GZIPInputStream(
                new ByteArrayInputStream(stored, from, stored.length - from), 1 << 13)) {
          yield IOUtils.readFully(in, size);
        }
      }
      default ->
          throw new IOException(
              "it is compressed with "
                  + chunk.codec
                  + "; write it with Snappy, Zstandard, gzip or LZ4_RAW");
    };
  }

  private static byte[] unpack(Decompressor codec, byte[] stored, int from, int size)
      throws IOException {
    byte[] page = new byte[size];
    if (codec.decompress(stored, from, stored.length - from, page, 0, size) != size) {
      throw new IOException("the file is damaged: a page is cut short");
    }
    return page;
  }

  /** One column's place in a channel that all the columns share. */
  private static final class Cursor extends InputStream {
    private final SeekableByteChannel channel;
    private long position;

    Cursor(SeekableByteChannel channel, long position) {
      this.channel = channel;
      this.position = position;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = channel.position(position).read(ByteBuffer.wrap(bytes, offset, length));
      position += Math.max(0, count);
      return count;
    }
  }

  /** A page's checksum, over its bytes as they are stored. */
  static int checksum(byte[] stored, int length) {
    CRC32 checksum = new CRC32();
    checksum.update(stored, 0, length);
    return (int) checksum.getValue();
  }
}
