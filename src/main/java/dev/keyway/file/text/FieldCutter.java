package dev.keyway.file.text;

import dev.keyway.data.BareText;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Finds the values of some columns in each record of a text file. */
public interface FieldCutter extends Serializable {
  /**
   * Notes where each column's value lies in the reader's current record. An empty one is NULL.
   *
   * @param spans the places by column and row
   * @return null, or what is wrong with the record
   */
  @Nullable String cut(RecordReader reader, long[][] spans, int row);

  /** What is known of the text of a column in the reader's buffer, or null. */
  default @Nullable BareText knownText(RecordReader reader, int column) {
    return null;
  }
}
