package dev.keyway.file.json;

import dev.keyway.file.text.RecordReader;
import dev.keyway.file.text.SplitScanner;
import dev.keyway.file.text.TextFile;
import dev.keyway.file.text.TextSyntax;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a JSON file that one task reads.
 *
 * @param array the records of a document, which is one range; null for JSON Lines
 */
record JsonRange(TextFile file, SplitScanner.Range range, @Nullable JsonArray array)
    implements Serializable {
  private static final long SPLIT_BYTES = 16 << 20;

  static List<JsonRange> of(TextFile file, @Nullable JsonArray array) {
    if (array != null) {
      return List.of(
          new JsonRange(file, new SplitScanner.Range(file.start(), TextFile.END, 1), array));
    }
    return SplitScanner.ranges(file, TextSyntax.LINES, SPLIT_BYTES).stream()
        .map(range -> new JsonRange(file, range, null))
        .toList();
  }

  /** Its records, one a line. */
  RecordReader open() throws IOException {
    InputStream in =
        array == null ? file.read(range.from(), range.to()) : new JsonArrayLines(file, array);
    return new RecordReader(file, TextSyntax.LINES, in, range.firstLine());
  }

  /** What precedes a record's number in a message. */
  String place() {
    return file.path() + (array == null || array.isByLine() ? ", line" : ", record");
  }
}
