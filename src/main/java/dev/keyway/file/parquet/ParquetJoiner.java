package dev.keyway.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Puts encoded row groups into a file, and ends it with its footer. */
final class ParquetJoiner {
  private final List<ParquetColumn> columns;
  private final OutputStream out;
  private final FileMetaData footer = new FileMetaData(1, new ArrayList<>(), 0, new ArrayList<>());
  private long position;

  /** Writes to a stream that continues a file at the given position. */
  ParquetJoiner(List<ParquetColumn> columns, OutputStream out, long position) {
    this.columns = columns;
    this.out = out;
    this.position = position;
  }

  /** Adds a row group, as a chunk of each column. */
  void add(List<EncodedChunk> chunks, long rows) throws IOException {
    RowGroup group = new RowGroup(new ArrayList<>(), 0, rows);
    for (EncodedChunk chunk : chunks) {
      ColumnMetaData metadata = chunk.metadata();
      metadata.data_page_offset += position;
      if (metadata.isSetDictionary_page_offset()) {
        metadata.dictionary_page_offset += position;
      }
      out.write(chunk.pages());
      position += chunk.pages().length;
      group.columns.add(new ColumnChunk(0).setMeta_data(metadata));
      group.total_byte_size += metadata.total_uncompressed_size;
    }
    footer.row_groups.add(group);
    footer.num_rows += rows;
  }

  /** Ends a file that reads back with this schema. */
  void finish(Schema schema) throws IOException {
    footer.schema.add(new SchemaElement("schema").setNum_children(columns.size()));
    columns.forEach(column -> footer.schema.add(column.element()));
    // Readers trust the statistics only of columns whose order is declared.
    footer.column_orders =
        Collections.nCopies(columns.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()));
    ParquetTypeNotes.write(schema, columns, footer);
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, encoded);
    encoded.writeTo(out);
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(encoded.size()).array());
    out.write(ParquetFile.MAGIC.getBytes(UTF_8));
    out.flush();
  }
}
