package dev.keyway.file.parquet;

import static dev.keyway.data.Durations.NANOS_A_SECOND;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.data.Decimals;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.file.parquet.ParquetDictionary.Growth;
import io.airlift.compress.snappy.SnappyCompressor;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/**
 * One column of one batch as a Parquet page, with its header, packed with Snappy.
 *
 * @param textBytes the length of all its values, if they are text or bytes
 */
record ParquetPage(byte[] bytes, int unpackedSize, long textBytes, Growth growth) {
  /** A page of plain values, which can be part of any row group. */
  static ParquetPage encode(Column given, ParquetColumn form) throws IOException {
    Type type = form.type();
    Column column = Conversions.convert(given, type, Rejects.FAIL.inColumn(form.name()));
    ByteBuilder page = startWithLevels(column);
    if (type.kind() == Type.Kind.BOOLEAN) {
      int[] flags =
          IntStream.range(0, column.size())
              .filter(row -> !column.isNull(row))
              .map(row -> (int) column.getLong(row))
              .toArray();
      putBits(flags, flags.length, 1, page);
    } else {
      page.reserve(Math.toIntExact(column.byteSize()));
      IntConsumer encoder = encoder(column, form, page);
      for (int row = 0; row < column.size(); row++) {
        if (!column.isNull(row)) {
          encoder.accept(row);
        }
      }
    }
    return pack(dataHeader(column, Encoding.PLAIN), page, textBytes(column), Growth.NONE);
  }

  /** A page of the first {@code count} numbers, one for each value that is not NULL. */
  static ParquetPage ofNumbers(Column column, int[] numbers, int count, Growth growth)
      throws IOException {
    ByteBuilder page = startWithLevels(column);
    int width = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, growth.after() - 1));
    page.write(width);
    putPackedRun(numbers, count, width, page);
    return pack(dataHeader(column, Encoding.RLE_DICTIONARY), page, textBytes(column), growth);
  }

  private static long textBytes(Column column) {
    return column.type().kind().isBytes() ? column.byteSize() - 8L * column.size() : 0;
  }

  /** The page that holds a dictionary's entries. */
  static ParquetPage ofDictionary(ByteBuilder entries, int count) throws IOException {
    PageHeader header =
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(new DictionaryPageHeader(count, Encoding.PLAIN));
    return pack(header, entries, 0, Growth.NONE);
  }

  private static PageHeader dataHeader(Column column, Encoding encoding) {
    return new PageHeader()
        .setType(PageType.DATA_PAGE)
        .setData_page_header(
            new DataPageHeader(column.size(), encoding, Encoding.RLE, Encoding.RLE));
  }

  private static ParquetPage pack(
      PageHeader header, ByteBuilder body, long textBytes, Growth growth) throws IOException {
    SnappyCompressor snappy = new SnappyCompressor();
    byte[] packed = new byte[snappy.maxCompressedLength(body.size())];
    int length = snappy.compress(body.array(), 0, body.size(), packed, 0, packed.length);
    ByteArrayOutputStream page = new ByteArrayOutputStream(length + 32);
    Util.writePageHeader(
        header
            .setUncompressed_page_size(body.size())
            .setCompressed_page_size(length)
            .setCrc(ParquetChunk.checksum(packed, length)),
        page);
    int unpackedSize = page.size() + body.size();
    page.write(packed, 0, length);
    return new ParquetPage(page.toByteArray(), unpackedSize, textBytes, growth);
  }

  /** Says which rows have a value: one run of ones, or else a bit for each row. */
  private static ByteBuilder startWithLevels(Column column) {
    ByteBuilder levels = new ByteBuilder(0);
    if (column.mayHaveNulls()) {
      int[] present = new int[column.size()];
      for (int row = 0; row < present.length; row++) {
        present[row] = column.isNull(row) ? 0 : 1;
      }
      putPackedRun(present, present.length, 1, levels);
    } else {
      putRunHeader(column.size() << 1, levels);
      levels.write(1);
    }
    ByteBuilder page = new ByteBuilder(0);
    putInt(levels.size(), page);
    page.write(levels.array(), 0, levels.size());
    return page;
  }

  /** A run holds groups of eight numbers, so the last is filled with zeros. */
  private static void putPackedRun(int[] numbers, int count, int width, ByteBuilder out) {
    int groups = (count + 7) / 8;
    if (groups > 0) {
      putRunHeader((groups << 1) | 1, out);
      int end = out.size() + groups * width;
      putBits(numbers, count, width, out);
      out.write(new byte[end - out.size()]);
    }
  }

  private static void putRunHeader(int header, ByteBuilder out) {
    int rest = header;
    for (; rest > 0x7F; rest >>>= 7) {
      out.write(rest | 0x80);
    }
    out.write(rest);
  }

  /** Numbers of so many bits, end to end, from the lowest bit of each byte up. */
  private static void putBits(int[] numbers, int count, int width, ByteBuilder out) {
    int length = (int) (((long) count * width + 7) / 8);
    byte[] bytes = out.reserve(length + Long.BYTES);
    long pending = 0;
    for (int i = 0, at = out.size(), bits = 0; i < count; i++) {
      pending |= (long) numbers[i] << bits;
      Bytes.putWord(bytes, at, pending);
      bits += width;
      at += bits >>> 3;
      pending >>>= bits & ~7;
      bits &= 7;
    }
    out.resize(out.size() + length);
  }

  private static void putInt(int value, ByteBuilder out) {
    out.writeInt(Integer.reverseBytes(value));
  }

  private static void putLong(long value, ByteBuilder out) {
    out.writeLong(Long.reverseBytes(value));
  }

  /** A text, or bytes, as a plain value. */
  static void putText(Column column, int row, ByteBuilder out) {
    putInt(column.length(row), out);
    out.write(column.bytes(), column.offset(row), column.length(row));
  }

  private static IntConsumer encoder(Column column, ParquetColumn form, ByteBuilder out) {
    long units = form.unitsASecond();
    long nanos = NANOS_A_SECOND / units;
    return switch (column.type().kind()) {
      case TEXT, BYTES -> row -> putText(column, row, out);
      case UUID ->
          row -> out.write(HexFormat.of().parseHex(column.getString(row).replace("-", "")));
      case DATE -> row -> putInt(epochDay(column, row, form), out);
      case TIME -> row -> putLong(column.getLong(row) / nanos, out);
      case TIMESTAMP, TIMESTAMPTZ ->
          row -> putLong(column.getLong(row) * units + column.nanos(row) / nanos, out);
      case DECIMAL -> row -> putDecimal(column, row, out);
      default -> row -> putLong(column.getLong(row), out);
    };
  }

  private static int epochDay(Column column, int row, ParquetColumn form) {
    int day = (int) column.getLong(row);
    if (day != column.getLong(row)) {
      Rejects.FAIL
          .inColumn(form.name())
          .reject(
              row,
              KeywayException.quote(column.text(row))
                  + " is beyond the dates of Parquet; convert the column to text");
    }
    return day;
  }

  private static void putDecimal(Column column, int row, ByteBuilder out) {
    Type type = column.type();
    long low = column.getLong(row);
    long high = low >> 63;
    if (column.scale(row) != type.scale()) {
      BigInteger unscaled =
          column.getDecimal(row).setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
      low = unscaled.longValue();
      high = unscaled.shiftRight(64).longValue();
    }
    if (type.precision() <= Decimals.LONG_DIGITS) {
      putLong(low, out);
    } else {
      out.writeLong(high);
      out.writeLong(low);
    }
  }

  void stage(DataOutputStream out) throws IOException {
    stage(bytes, out);
    out.writeInt(unpackedSize);
    out.writeLong(textBytes);
    out.writeInt(growth.before());
    out.writeInt(growth.after());
    stage(growth.added(), out);
  }

  static ParquetPage unstage(DataInputStream in) throws IOException {
    return new ParquetPage(
        unstageBytes(in),
        in.readInt(),
        in.readLong(),
        new Growth(in.readInt(), in.readInt(), unstageBytes(in)));
  }

  private static void stage(byte[] bytes, DataOutputStream out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] unstageBytes(DataInputStream in) throws IOException {
    return IOUtils.readFully(in, in.readInt());
  }
}
