package dev.keyway.file.excel;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Streams a sheet of an .xlsx or .xlsm workbook. Formulas give their saved values. */
final class XlsxReader implements SheetReader {
  private static final int SHEET_DATA = 2;
  private static final int SMALL_CELL = 24;

  private final XlsxPackage archive;
  private final List<Tab> tabs = new ArrayList<>();
  private final List<String> sheetParts = new ArrayList<>();
  private final List<CellFormat> formats = new ArrayList<>();
  private final String name;
  private final String sheetPart;
  private final XmlPart sheet;
  private final long sheetBytes;
  private final @Nullable SharedStrings strings;
  private boolean is1904;
  private long rowNumber;

  private XlsxReader(XlsxPackage archive, String path, @Nullable String wanted) throws IOException {
    this.archive = archive;
    String workbook = archive.workbook();
    List<XlsxPackage.Link> links = archive.links(workbook);
    readWorkbook(archive.open(workbook, XlsxPackage.LARGEST_OTHER), links);
    int chosen = SheetReader.choose(path, tabs, wanted);
    name = tabs.get(chosen).name();
    String styles = XlsxPackage.find(links, "styles");
    if (styles != null) {
      readStyles(archive.open(styles, XlsxPackage.LARGEST_OTHER));
    }
    String shared = XlsxPackage.find(links, "sharedStrings");
    strings =
        shared == null ? null : new SharedStrings(archive.open(shared, XlsxPackage.LARGEST_DATA));
    sheetPart = sheetParts.get(chosen);
    sheetBytes = archive.unpackedSize(sheetPart);
    sheet = archive.open(sheetPart, XlsxPackage.LARGEST_DATA);
    sheet.nextChild(0);
    sheet.nextChild(1, "sheetData");
  }

  static SheetReader open(String path, @Nullable String sheet) throws IOException {
    XlsxPackage archive = new XlsxPackage(path);
    try {
      return new XlsxReader(archive, path, sheet);
    } catch (IOException | RuntimeException e) {
      archive.close();
      throw e;
    }
  }

  private void readWorkbook(XmlPart xml, List<XlsxPackage.Link> links) throws IOException {
    Map<String, String> worksheets = new HashMap<>();
    links.stream()
        .filter(link -> link.kind().equals("worksheet"))
        .forEach(link -> worksheets.put(link.id(), link.part()));
    xml.nextChild(0);
    while (xml.nextChild(1)) {
      if (xml.name().equals("workbookPr")) {
        is1904 = isTrue(xml.attribute("date1904"));
      } else if (xml.name().equals("sheets")) {
        while (xml.nextChild(2)) {
          String part = worksheets.get(xml.attribute("id"));
          if (part != null) {
            tabs.add(new Tab(xml.attribute("name"), xml.attribute("state").endsWith("idden")));
            sheetParts.add(part);
          }
        }
      }
    }
  }

  private static boolean isTrue(String flag) {
    return flag.equals("1") || flag.equalsIgnoreCase("true");
  }

  private void readStyles(XmlPart xml) throws IOException {
    Map<Integer, CellFormat> byId = new HashMap<>();
    xml.nextChild(0);
    try {
      while (xml.nextChild(1)) {
        String list = xml.name();
        while (xml.nextChild(2)) {
          if (list.equals("numFmts")) {
            int id = index(xml.attribute("numFmtId"));
            byId.put(id, CellFormat.of(id, xml.attribute("formatCode")));
          } else if (list.equals("cellXfs")) {
            formats.add(
                byId.computeIfAbsent(
                    index(xml.attribute("numFmtId")), id -> CellFormat.of(id, null)));
          }
        }
      }
    } catch (NumberFormatException e) {
      throw xml.damaged(e);
    }
  }

  private static int index(String digits) {
    int index = digits.isEmpty() ? 0 : Integer.parseInt(digits);
    if (index < 0) {
      throw new NumberFormatException(digits);
    }
    return index;
  }

  @Override
  public List<Tab> tabs() {
    return tabs;
  }

  @Override
  public boolean is1904() {
    return is1904;
  }

  @Override
  public List<TotalRow> totalRows() throws IOException {
    return TotalRow.of(archive, sheetPart);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long estimateRows(int columns) {
    return Math.min(SheetRow.MOST_ROWS, sheetBytes / ((long) SMALL_CELL * columns) + 1);
  }

  @Override
  public boolean next(SheetRow row) throws IOException {
    if (!sheet.nextChild(SHEET_DATA, "row")) {
      sheet.finish();
      if (strings != null) {
        strings.finish();
      }
      return false;
    }
    try {
      String number = sheet.attribute("r");
      rowNumber = number.isEmpty() ? rowNumber + 1 : index(number);
      row.start(rowNumber);
      for (int column = 0; sheet.nextChild(SHEET_DATA + 1, "c"); column++) {
        column = columnOf(sheet.attribute("r"), column);
        readCell(row, column);
      }
      return true;
    } catch (NumberFormatException e) {
      throw sheet.damaged(e);
    }
  }

  /** The column of a reference such as C7, which a cell may leave out if it is the next one. */
  private static int columnOf(String reference, int next) {
    int column = 0;
    for (int at = 0; at < Math.min(4, reference.length()) && reference.charAt(at) >= 'A'; at++) {
      column = column * 26 + (reference.charAt(at) & 31);
    }
    return column == 0 ? next : column - 1;
  }

  private void readCell(SheetRow row, int column) throws IOException {
    String type = sheet.attribute("t");
    int style = index(sheet.attribute("s"));
    boolean hasFormula = false;
    String value = null;
    while (sheet.nextChild(SHEET_DATA + 2)) {
      switch (sheet.name()) {
        case "v" -> value = sheet.text();
        case "is" -> value = sheet.richText();
        default -> hasFormula |= sheet.name().equals("f");
      }
    }
    if (value == null || value.isEmpty()) {
      if (hasFormula && (value == null || !type.equals("str"))) {
        row.setProblem(
            column,
            "=",
            "has a formula with no saved value; open the workbook in Excel and save it again");
      }
      return;
    }
    switch (type) {
      case "", "n" ->
          row.setNumber(
              column,
              value.strip(),
              style < formats.size() ? formats.get(style) : CellFormat.GENERAL,
              is1904);
      case "s" -> row.setText(column, shared(index(value.strip())));
      case "b" -> row.setText(column, String.valueOf(isTrue(value)));
      case "e" -> row.setError(column, value);
      case "d" -> row.setIsoDate(column, value);
      default -> row.setText(column, value);
    }
  }

  private String shared(int index) throws IOException {
    if (strings == null) {
      throw sheet.damaged(null);
    }
    return strings.get(index);
  }

  @Override
  public void close() throws IOException {
    archive.close();
  }
}
