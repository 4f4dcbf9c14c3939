package dev.keyway.file.parquet;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Bytes;
import io.airlift.compress.snappy.SnappyCompressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.DoubleStatistics;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/**
 * Takes the pages that Parquet's writer encodes for one chunk, packs them with Snappy and gives
 * them headers. Parquet's own class for that needs Hadoop.
 */
final class ChunkPages implements PageWriter {
  /** Longer extremes are left out, to keep the footer small. */
  private static final int LONGEST_EXTREMES = 256;

  private final ParquetColumn column;
  private final Statistics<?> statistics;
  private final Set<Encoding> encodings = EnumSet.noneOf(Encoding.class);
  private final ByteBuilder dictionary = new ByteBuilder(0);
  private final ByteBuilder data = new ByteBuilder(0);
  private long values;
  private long unpackedBytes;

  ChunkPages(ParquetColumn column) {
    this.column = column;
    statistics = Statistics.createStats(column.ordered());
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int count,
      int rows,
      Statistics<?> ofPage,
      SizeStatistics sizes,
      GeospatialStatistics shapes,
      Encoding repetition,
      Encoding definition,
      Encoding encoding)
      throws IOException {
    writePage(bytes, count, rows, ofPage, repetition, definition, encoding);
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int count,
      int rows,
      Statistics<?> ofPage,
      Encoding repetition,
      Encoding definition,
      Encoding encoding)
      throws IOException {
    values += count;
    statistics.mergeStatistics(ofPage);
    PageHeader header =
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(
                new DataPageHeader(count, used(encoding), used(definition), used(repetition)));
    pack(header, bytes, data);
  }

  @Override
  @Deprecated
  public void writePage(
      BytesInput bytes,
      int count,
      Statistics<?> ofPage,
      Encoding repetition,
      Encoding definition,
      Encoding encoding) {
    throw new UnsupportedOperationException("Parquet's writers give the number of rows");
  }

  @Override
  public void writePageV2(
      int rows,
      int nulls,
      int count,
      BytesInput repetition,
      BytesInput definition,
      Encoding encoding,
      BytesInput bytes,
      Statistics<?> ofPage) {
    throw new UnsupportedOperationException("only pages of the first version are written");
  }

  @Override
  public void writeDictionaryPage(DictionaryPage page) throws IOException {
    PageHeader header =
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(
                new DictionaryPageHeader(page.getDictionarySize(), used(page.getEncoding())));
    pack(header, page.getBytes(), dictionary);
  }

  private org.apache.parquet.format.Encoding used(Encoding encoding) {
    encodings.add(encoding);
    return stored(encoding);
  }

  private static org.apache.parquet.format.Encoding stored(Encoding encoding) {
    return org.apache.parquet.format.Encoding.valueOf(encoding.name());
  }

  private void pack(PageHeader header, BytesInput page, ByteBuilder out) throws IOException {
    ByteArrayOutputStream buffer = new ByteArrayOutputStream(Math.toIntExact(page.size()));
    page.writeAllTo(buffer);
    byte[] body = buffer.toByteArray();
    SnappyCompressor snappy = new SnappyCompressor();
    byte[] packed = new byte[snappy.maxCompressedLength(body.length)];
    int length = snappy.compress(body, 0, body.length, packed, 0, packed.length);
    buffer.reset();
    Util.writePageHeader(
        header
            .setUncompressed_page_size(body.length)
            .setCompressed_page_size(length)
            .setCrc(ParquetChunk.checksum(packed, length)),
        buffer);
    out.write(buffer.toByteArray());
    out.write(packed, 0, length);
    unpackedBytes += buffer.size() + body.length;
  }

  /** The chunk, once the writer has been flushed. */
  EncodedChunk finish() {
    ByteBuilder pages = new ByteBuilder(dictionary.size() + data.size() + Bytes.SLACK);
    pages.write(dictionary.array(), 0, dictionary.size());
    pages.write(data.array(), 0, data.size());
    ColumnMetaData metadata =
        new ColumnMetaData(
            column.element().type,
            encodings.stream().map(ChunkPages::stored).toList(),
            List.of(column.name()),
            CompressionCodec.SNAPPY,
            values,
            unpackedBytes,
            pages.size(),
            dictionary.size());
    if (dictionary.size() > 0) {
      metadata.setDictionary_page_offset(0);
    }
    return new EncodedChunk(metadata.setStatistics(storedStatistics()), pages.toArray());
  }

  private org.apache.parquet.format.Statistics storedStatistics() {
    var stored = new org.apache.parquet.format.Statistics().setNull_count(statistics.getNumNulls());
    boolean hasNan =
        statistics instanceof DoubleStatistics doubles
            && (Double.isNaN(doubles.getMin()) || Double.isNaN(doubles.getMax()));
    return statistics.hasNonNullValue() && !hasNan && statistics.isSmallerThan(LONGEST_EXTREMES)
        ? stored.setMin_value(statistics.getMinBytes()).setMax_value(statistics.getMaxBytes())
        : stored;
  }

  @Override
  public long getMemSize() {
    return data.size();
  }

  @Override
  public long allocatedSize() {
    return data.array().length;
  }

  @Override
  public String memUsageString(String prefix) {
    return prefix + data.size() + " bytes";
  }
}
