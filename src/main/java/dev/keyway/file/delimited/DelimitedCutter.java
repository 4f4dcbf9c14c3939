package dev.keyway.file.delimited;

import dev.keyway.data.BareText;
import dev.keyway.data.KeywayException;
import dev.keyway.file.text.FieldCutter;
import dev.keyway.file.text.RecordReader;
import org.jspecify.annotations.Nullable;

/**
 * Takes some fields of each row, and refuses a row that does not fit the header.
 *
 * @param width the header's fields
 * @param pads whether the last fields that a row lacks are NULL
 */
record DelimitedCutter(int[] columns, int width, boolean pads) implements FieldCutter {
  @Override
  public @Nullable String cut(RecordReader reader, long[][] spans, int row) {
    if (reader.fields() != width || reader.hasStrayQuote()) {
      return cutUnusual(reader, spans, row);
    }
    for (int i = 0; i < columns.length; i++) {
      spans[i][row] = reader.markedSpan(columns[i]);
    }
    return null;
  }

  private @Nullable String cutUnusual(RecordReader reader, long[][] spans, int row) {
    int fields = reader.fields();
    if (reader.hasStrayQuote() || (fields < width && !pads) || reader.filledFields() > width) {
      return problem(reader);
    }
    for (int i = 0; i < columns.length; i++) {
      spans[i][row] = columns[i] < fields ? reader.markedSpan(columns[i]) : 0;
    }
    return null;
  }

  @Override
  public @Nullable BareText knownText(RecordReader reader, int column) {
    return reader.knownText(columns[column]);
  }

  private String problem(RecordReader reader) {
    String raw = reader.raw();
    String row = "the row " + KeywayException.quote(raw);
    boolean mayEscape = raw.contains("\\");
    if (reader.hasStrayQuote()) {
      return row
          + " has text after a closing quote; double the quotes that are text, or set quote: none"
          + (mayEscape ? ", or escape: '\\'" : "");
    }
    String remedy =
        reader.fields() < width
            ? "set footer_rows or lines if it is a trailer or another kind of record, or short_rows: pad if its last fields are empty"
            : "quote the values that contain the delimiter, or set header_row if a title stands above the header";
    return "%s has %s where the header has %s; %s%s"
        .formatted(
            row,
            reader.fields() == 1 ? "1 field" : reader.fields() + " fields",
            width,
            remedy,
            mayEscape ? ". If a backslash escapes the next character, set escape: '\\'" : "");
  }
}
