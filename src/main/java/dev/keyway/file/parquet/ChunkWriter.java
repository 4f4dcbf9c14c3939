package dev.keyway.file.parquet;

import dev.keyway.data.Column;
import java.io.IOException;

/** Encodes one column of one row group. */
interface ChunkWriter {
  /** Adds values that have the column's type. */
  void write(Column values) throws IOException;

  EncodedChunk finish() throws IOException;
}
