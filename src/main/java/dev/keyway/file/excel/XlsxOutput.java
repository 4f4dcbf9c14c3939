package dev.keyway.file.excel;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/**
 * Writes a sheet of a workbook. Workers check and stage the rows; the launcher streams them out.
 */
final class XlsxOutput implements OutputFormat, Sink {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_TEXT = 32_767;

  /** Excel shows a date as ##### in a column of its default width. */
  private static final int COLUMN_WIDTH = 20;

  private static final Pattern SHEET_NAME =
      Pattern.compile("(?!')[^\\[\\]:*?/\\\\\\p{Cntrl}]{1,31}(?<!')");

  private final Schema schema;
  private final String sheet;
  private final boolean header;

  XlsxOutput(String path, FileSettings settings, Schema schema) {
    this.schema = schema;
    sheet = settings.find(ExcelFormat.SHEET).orElse("Sheet1");
    header = settings.get(FileOptions.HEADER);
    if (!SHEET_NAME.matcher(sheet).matches()) {
      throw KeywayException.invalid(
          KeywayException.quote(sheet)
              + " cannot name a sheet; use 1 to 31 characters, none of [ ] : * ? / \\, and no ' at either end");
    }
    if (schema.size() > SheetRow.MOST_COLUMNS) {
      throw KeywayException.invalid(
          "cannot write " + path + ": a sheet holds at most 16,384 columns");
    }
  }

  @Override
  public Sink sink() {
    return this;
  }

  @Override
  public Writer open(OutputStream out) throws IOException {
    Writer staged = Sink.batches().open(out);
    return (batch, rejects) ->
        staged.write(batch.filter(row -> fits(batch, row, rejects)), rejects);
  }

  private boolean fits(Batch batch, int row, Rejects rejects) {
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);

      if (column.type().kind().isBytes()
          && !column.isNull(row)
          && column.length(row) > LONGEST_TEXT / 4) {
        String text = requireNonNull(column.text(row));
        if (text.length() > LONGEST_TEXT) {
          rejects
              .inColumn(schema.name(i))
              .reject(
                  row,
                  KeywayException.quote(text)
                      + " is longer than the 32,767 characters of a cell; shorten it, or write another format");
          return false;
        }
      }
    }
    return true;
  }

  @Override
  public boolean canShareFileWith(OutputFormat other) {
    return other instanceof XlsxOutput workbook && !workbook.sheet.equalsIgnoreCase(sheet);
  }

  @Override
  public void assemble(List<Part> parts, FileChannel target) throws IOException {
    assembleShared(List.of(new Section(this, parts)), target);
  }

  @Override
  public void assembleShared(List<Section> sections, FileChannel target) throws IOException {
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(target), 1 << 16);
    Workbook workbook = new Workbook(CloseShieldOutputStream.wrap(out), "Keyway", null);
    workbook.setCompressionLevel(Deflater.BEST_SPEED);
    for (Section section : sections) {
      ((XlsxOutput) section.format()).writeSheet(section.parts(), workbook);
    }
    workbook.finish();
    out.flush();
  }

  private void writeSheet(List<Part> parts, Workbook workbook) throws IOException {
    Worksheet cells = workbook.newWorksheet(sheet);
    for (int i = 0; i < schema.size(); i++) {
      cells.width(i, COLUMN_WIDTH);
    }
    int next = header ? writeRows(Headers.row(schema), cells, 0) : 0;
    for (Part part : parts) {
      try (InputStream in = part.open()) {
        for (Batch batch = BatchCodec.read(in, schema);
            batch != null;
            batch = BatchCodec.read(in, schema)) {
          next = writeRows(batch, cells, next);
        }
      }
    }
    cells.finish();
  }

  /** Writes rows from one on, counted from 0, and returns the next. */
  private static int writeRows(Batch rows, Worksheet cells, int first) throws IOException {
    if (first + rows.size() > SheetRow.MOST_ROWS) {
      throw new IOException(
          "a sheet holds at most 1,048,576 rows, its header included; write .csv or .parquet");
    }
    for (int i = 0; i < rows.width(); i++) {
      XlsxCells.put(rows.column(i), cells, first, i);
    }
    cells.flush();
    return first + rows.size();
  }
}
