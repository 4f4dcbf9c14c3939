package dev.keyway.file.excel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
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
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Writes a sheet of a workbook. Workers spell the cells; the launcher numbers and packs them. */
final class XlsxOutput implements OutputFormat, Sink {
  private static final long serialVersionUID = 1L;
  private static final String SCHEMAS = "http://schemas.openxmlformats.org/";
  private static final String MAIN = " xmlns=\"" + SCHEMAS + "spreadsheetml/2006/main\"";
  private static final String LINKS = SCHEMAS + "officeDocument/2006/relationships";
  private static final String TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml";
  private static final Pattern SHEET_NAME =
      Pattern.compile("(?!')[^\\[\\]:*?/\\\\\\p{Cntrl}]{1,31}(?<!')");
  private static final byte[] ROW_START = "<row r=\"".getBytes(UTF_8);
  private static final byte[] ROW_END = "</row>".getBytes(UTF_8);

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
    return (batch, rejects) -> staged.write(spell(batch, rejects), rejects);
  }

  private Batch spell(Batch batch, Rejects rejects) {
    BitSet rejected = new BitSet();
    Rejects noted =
        (row, problem) -> {
          rejected.set(row);
          rejects.reject(row, problem);
        };
    Column[] cells = new Column[batch.width()];
    Arrays.setAll(cells, i -> XlsxCells.spell(batch.column(i), noted.inColumn(schema.name(i))));
    return batch.withColumns(cells).filter(row -> !rejected.get(row));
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
    List<XlsxOutput> sheets = sections.stream().map(each -> (XlsxOutput) each.format()).toList();
    StringBuilder types = new StringBuilder();
    StringBuilder links = new StringBuilder(link(sheets.size() + 1, "styles", "styles.xml"));
    StringBuilder tabs = new StringBuilder();
    for (int id = 1; id <= sheets.size(); id++) {
      types.append(
          "<Override PartName=\"/xl/worksheets/sheet%s.xml\" ContentType=\"%s.worksheet+xml\"/>"
              .formatted(id, TYPES));
      links.append(link(id, "worksheet", "worksheets/sheet" + id + ".xml"));
      tabs.append(
          "<sheet name=\"%s\" sheetId=\"%2$s\" r:id=\"rId%2$s\"/>"
              .formatted(XlsxCells.escape(sheets.get(id - 1).sheet), id));
    }
    try (ZipOutputStream zip =
        new ZipOutputStream(
            new BufferedOutputStream(
                CloseShieldOutputStream.wrap(Channels.newOutputStream(target)), 1 << 16))) {
      zip.setLevel(Deflater.BEST_SPEED);
      start(
          zip,
          "[Content_Types].xml",
          """
          <Types xmlns="%1$spackage/2006/content-types">\
          <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>\
          <Default Extension="xml" ContentType="application/xml"/>\
          <Override PartName="/xl/workbook.xml" ContentType="%2$s.sheet.main+xml"/>\
          <Override PartName="/xl/styles.xml" ContentType="%2$s.styles+xml"/>\
          %3$s</Types>"""
              .formatted(SCHEMAS, TYPES, types));
      start(zip, "_rels/.rels", links(link(1, "officeDocument", "xl/workbook.xml")));
      start(zip, "xl/_rels/workbook.xml.rels", links(links.toString()));
      start(
          zip,
          "xl/workbook.xml",
          "<workbook%s xmlns:r=\"%s\"><sheets>%s</sheets></workbook>".formatted(MAIN, LINKS, tabs));
      start(
          zip, "xl/styles.xml", "<styleSheet" + MAIN + ">" + XlsxCells.styles() + "</styleSheet>");
      for (int i = 0; i < sheets.size(); i++) {
        // Excel shows a date as ##### in a column of its default width.
        start(
            zip,
            "xl/worksheets/sheet" + (i + 1) + ".xml",
            "<worksheet"
                + MAIN
                + "><sheetFormatPr defaultColWidth=\"20\" defaultRowHeight=\"15\"/><sheetData>");
        sheets.get(i).writeRows(sections.get(i).parts(), zip);
        zip.write("</sheetData></worksheet>".getBytes(UTF_8));
      }
    }
  }

  private static String links(String links) {
    return "<Relationships xmlns=\""
        + SCHEMAS
        + "package/2006/relationships\">"
        + links
        + "</Relationships>";
  }

  private static String link(int id, String kind, String target) {
    return "<Relationship Id=\"rId%s\" Type=\"%s/%s\" Target=\"%s\"/>"
        .formatted(id, LINKS, kind, target);
  }

  private static void start(ZipOutputStream zip, String part, String xml) throws IOException {
    ZipEntry entry = new ZipEntry(part);
    entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
    zip.putNextEntry(entry);
    zip.write(
        ("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n" + xml).getBytes(UTF_8));
  }

  private void writeRows(List<Part> parts, OutputStream out) throws IOException {
    long number = header ? writeRows(spell(Headers.row(schema), Rejects.FAIL), 1, out) : 1;
    Schema cells = Headers.schema(schema.names(), TextFormat.STANDARD);
    for (Part part : parts) {
      try (InputStream in = part.open()) {
        for (Batch batch = BatchCodec.read(in, cells);
            batch != null;
            batch = BatchCodec.read(in, cells)) {
          number = writeRows(batch, number, out);
        }
      }
    }
  }

  /** Writes spelled rows from a row number on, and returns the next one. */
  private static long writeRows(Batch cells, long first, OutputStream out) throws IOException {
    if (first + cells.size() - 1 > SheetRow.MOST_ROWS) {
      throw new IOException(
          "a sheet holds at most 1,048,576 rows, its header included; write .csv or .parquet");
    }
    byte[][] starts = new byte[cells.width()][];
    Arrays.setAll(starts, i -> ("<c r=\"" + SheetRow.letters(i)).getBytes(UTF_8));
    ByteBuilder xml = new ByteBuilder(1 << 16);
    for (int row = 0; row < cells.size(); row++) {
      byte[] number = ((first + row) + "\"").getBytes(UTF_8);
      xml.write(ROW_START);
      xml.write(number);
      xml.write('>');
      for (int i = 0; i < starts.length; i++) {
        Column column = cells.column(i);
        if (!column.isNull(row)) {
          xml.write(starts[i]);
          xml.write(number);
          xml.write(column.bytes(), column.offset(row), column.length(row));
        }
      }
      xml.write(ROW_END);
    }
    xml.drainTo(out);
    return first + cells.size();
  }
}
