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
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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

  private final FileSettings settings;
  private final Schema schema;
  private final String sheet;
  private final boolean header;

  /** Where a sheet's new cells start, counted from 0, and whether no value stands above them. */
  private record Corner(int top, int left, boolean isEmptyAbove) {
    static final Corner FIRST = new Corner(0, 0, true);
  }

  XlsxOutput(String path, FileSettings settings, Schema schema) {
    this.settings = settings;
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
    write(sections, sections.stream().map(section -> Corner.FIRST).toList(), target);
  }

  @Override
  public boolean growsByRewriting() {
    return true;
  }

  /** The rows are written as a workbook of their own, and its sheets are then moved over. */
  @Override
  public void assembleOnto(String path, List<Section> sections, FileChannel target)
      throws IOException {
    Path rows = Files.createTempFile("keyway-rows", ".xlsx");
    try (XlsxPackage old = new XlsxPackage(path);
        FileChannel staged = FileChannel.open(rows, StandardOpenOption.WRITE)) {
      WorkbookParts parts = new WorkbookParts(old);
      List<String> sheets = new ArrayList<>();
      List<Corner> corners = new ArrayList<>();
      for (Section section : sections) {
        XlsxOutput output = (XlsxOutput) section.format();
        sheets.add(output.sheet);
        corners.add(parts.sheet(output.sheet).isPresent() ? output.below(path) : Corner.FIRST);
      }
      write(sections, corners, staged);
      try (XlsxPackage added = new XlsxPackage(rows.toString())) {
        OutputStream out = new BufferedOutputStream(Channels.newOutputStream(target), 1 << 16);
        new XlsxGraft(old, added).write(sheets, out);
        out.flush();
      }
    } finally {
      Files.deleteIfExists(rows);
    }
  }

  /** The place under the sheet's last row, in the first column of its header or its values. */
  private Corner below(String path) throws IOException {
    SheetRow row = new SheetRow(settings);
    List<String> names = List.of();
    int left = SheetRow.MOST_COLUMNS;
    try (SheetReader existing = XlsxReader.open(path, sheet)) {
      while (existing.next(row)) {
        if (names.isEmpty() || !header) {
          left = Math.min(left, row.first());
        }
        if (names.isEmpty()) {
          names = row.texts(row.first());
        }
      }
    }
    if (header && !names.isEmpty() && !isHeader(names)) {
      throw KeywayException.invalid(
          "cannot append to %s: the header of the sheet %s is %s, and these rows have %s; select the same columns in the same order"
              .formatted(
                  path,
                  KeywayException.quote(sheet),
                  KeywayException.quote(String.join(",", names)),
                  KeywayException.quote(String.join(",", schema.names()))));
    }
    return new Corner((int) row.number(), names.isEmpty() ? 0 : left, names.isEmpty());
  }

  private boolean isHeader(List<String> cells) {
    return cells.size() == schema.size()
        && IntStream.range(0, cells.size())
            .allMatch(at -> cells.get(at).equalsIgnoreCase(schema.name(at).strip()));
  }

  private static void write(List<Section> sections, List<Corner> corners, FileChannel target)
      throws IOException {
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(target), 1 << 16);
    Workbook workbook = new Workbook(CloseShieldOutputStream.wrap(out), "Keyway", null);
    workbook.setCompressionLevel(Deflater.BEST_SPEED);
    for (int at = 0; at < sections.size(); at++) {
      Section section = sections.get(at);
      ((XlsxOutput) section.format()).writeSheet(section.parts(), workbook, corners.get(at));
    }
    workbook.finish();
    out.flush();
  }

  private void writeSheet(List<Part> parts, Workbook workbook, Corner corner) throws IOException {
    Worksheet cells = workbook.newWorksheet(sheet);
    for (int i = 0; i < schema.size(); i++) {
      cells.width(i, COLUMN_WIDTH);
    }
    int next = corner.top();
    if (header && corner.isEmptyAbove()) {
      next = writeRows(Headers.row(schema), cells, next, corner.left());
    }
    for (Part part : parts) {
      try (InputStream in = part.open()) {
        for (Batch batch = BatchCodec.read(in, schema);
            batch != null;
            batch = BatchCodec.read(in, schema)) {
          next = writeRows(batch, cells, next, corner.left());
        }
      }
    }
    cells.finish();
  }

  /** Writes rows from one on, counted from 0, and returns the next. */
  private static int writeRows(Batch rows, Worksheet cells, int first, int left)
      throws IOException {
    if (first + rows.size() > SheetRow.MOST_ROWS) {
      throw new IOException(
          "a sheet holds at most 1,048,576 rows, its header included; write .csv or .parquet");
    }
    for (int i = 0; i < rows.width(); i++) {
      XlsxCells.put(rows.column(i), cells, first, left + i);
    }
    cells.flush();
    return first + rows.size();
  }
}
