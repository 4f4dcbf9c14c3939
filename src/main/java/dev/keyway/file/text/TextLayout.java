package dev.keyway.file.text;

import java.io.Serializable;
import java.util.List;

/**
 * What the first lines of a text file say about the rest.
 *
 * @param headerLine rows that begin on this line or above it are not data
 * @param rowBytes the length of an average row among the first
 */
public record TextLayout(TextSyntax syntax, List<String> names, long headerLine, long rowBytes)
    implements Serializable {
  /** Whether the reader's record is below the header, and is not wholly empty. */
  boolean isInBody(RecordReader reader) {
    return reader.filledFields() > 0 && reader.line() > headerLine;
  }
}
