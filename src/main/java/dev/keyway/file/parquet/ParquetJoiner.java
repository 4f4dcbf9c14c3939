package dev.keyway.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.SizeStatistics;
import org.apache.parquet.format.Util;

/**
 * Joins pages into row groups, holding one group at a time, and ends the file with its footer. A
 * group has one dictionary a column, so the batch in which a part starts its dictionaries also
 * starts a group.
 */
final class ParquetJoiner {
  private static final int GROUP_BYTES = 16 << 20;
  private static final int GROUP_ROWS = 1 << 19;

  private final List<ParquetColumn> columns;
  private final OutputStream out;
  private final FileMetaData footer = new FileMetaData(1, new ArrayList<>(), 0, new ArrayList<>());
  private final List<ParquetPage[]> pending = new ArrayList<>();
  private final ByteBuilder[] dictionaries;
  private long position;
  private long pendingRows;
  private long pendingBytes;

  /** Writes to a stream that continues a file at the given position. */
  ParquetJoiner(List<ParquetColumn> columns, OutputStream out, long position) {
    this.columns = columns;
    this.out = out;
    this.position = position;
    dictionaries = new ByteBuilder[columns.size()];
    Arrays.setAll(dictionaries, column -> new ByteBuilder(0));
  }

  /** Adds a page of each column. */
  void add(ParquetPage[] pages, int rows) throws IOException {
    if (Arrays.stream(pages).anyMatch(page -> page.growth().startsDictionary())) {
      writeGroup();
      Arrays.stream(dictionaries).forEach(dictionary -> dictionary.resize(0));
    }
    pending.add(pages);
    pendingRows += rows;
    for (int i = 0; i < pages.length; i++) {
      dictionaries[i].write(pages[i].growth().added());
      pendingBytes += pages[i].bytes().length;
    }
    if (pendingBytes >= GROUP_BYTES || pendingRows >= GROUP_ROWS) {
      writeGroup();
    }
  }

  private void writeGroup() throws IOException {
    if (pending.isEmpty()) {
      return;
    }
    RowGroup group = new RowGroup(new ArrayList<>(), 0, pendingRows);
    for (int i = 0; i < columns.size(); i++) {
      ColumnMetaData chunk = writeChunk(i);
      group.columns.add(new ColumnChunk(0).setMeta_data(chunk));
      group.total_byte_size += chunk.total_uncompressed_size;
    }
    footer.row_groups.add(group);
    footer.num_rows += pendingRows;
    pending.clear();
    pendingRows = 0;
    pendingBytes = 0;
  }

  private ColumnMetaData writeChunk(int column) throws IOException {
    SchemaElement element = columns.get(column).element();
    ColumnMetaData chunk =
        new ColumnMetaData(
            element.type,
            new ArrayList<>(List.of(Encoding.PLAIN, Encoding.RLE)),
            List.of(element.name),
            CompressionCodec.SNAPPY,
            pendingRows,
            0,
            0,
            position);
    int entries =
        pending.stream().mapToInt(pages -> pages[column].growth().after()).max().orElse(0);
    if (entries > 0) {
      chunk.setDictionary_page_offset(position).addToEncodings(Encoding.RLE_DICTIONARY);
      write(ParquetPage.ofDictionary(dictionaries[column], entries), chunk);
      chunk.data_page_offset = position;
      // Without it, a reader could not tell how much memory the values take.
      chunk.setSize_statistics(
          new SizeStatistics()
              .setUnencoded_byte_array_data_bytes(
                  pending.stream().mapToLong(pages -> pages[column].textBytes()).sum()));
    }
    for (ParquetPage[] pages : pending) {
      write(pages[column], chunk);
    }
    return chunk;
  }

  private void write(ParquetPage page, ColumnMetaData chunk) throws IOException {
    out.write(page.bytes());
    position += page.bytes().length;
    chunk.total_compressed_size += page.bytes().length;
    chunk.total_uncompressed_size += page.unpackedSize();
  }

  /** Ends a file that reads back with this schema. */
  void finish(Schema schema) throws IOException {
    writeGroup();
    footer.schema.add(new SchemaElement("schema").setNum_children(columns.size()));
    columns.forEach(column -> footer.schema.add(column.element()));
    ParquetTypeNotes.write(schema, columns, footer);
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, encoded);
    encoded.writeTo(out);
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(encoded.size()).array());
    out.write(ParquetFile.MAGIC.getBytes(UTF_8));
    out.flush();
  }
}
