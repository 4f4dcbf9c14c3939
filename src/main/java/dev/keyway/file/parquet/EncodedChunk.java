package dev.keyway.file.parquet;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Util;

/**
 * One column of one row group, as a file holds it.
 *
 * @param metadata its offsets count from the start of the pages
 */
record EncodedChunk(ColumnMetaData metadata, byte[] pages) {
  void stage(DataOutputStream out) throws IOException {
    Util.writeColumnMetaData(metadata, out, null, null);
    out.write(pages);
  }

  static EncodedChunk unstage(DataInputStream in) throws IOException {
    ColumnMetaData metadata = Util.readColumnMetaData(in, null, null);
    return new EncodedChunk(
        metadata, IOUtils.readFully(in, Math.toIntExact(metadata.total_compressed_size)));
  }
}
