package dev.keyway.file.excel;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The last row of a table in a sheet, which the workbook marks as the table's total.
 *
 * @param end the column after the table's last
 */
record TotalRow(long number, int first, int end) implements Serializable {
  private static final Pattern RANGE =
      Pattern.compile("\\$?([A-Z]{1,3})\\$?\\d+:\\$?([A-Z]{1,3})\\$?(\\d{1,7})");

  /** Reads the tables that a sheet's part links to. */
  static List<TotalRow> of(XlsxPackage archive, String sheetPart) throws IOException {
    List<TotalRow> totals = new ArrayList<>();
    for (XlsxPackage.Link link : archive.optionalLinks(sheetPart)) {
      if (link.kind().equals("table")) {
        try (XmlPart table = archive.open(link.part(), XlsxPackage.LARGEST_OTHER)) {
          table.nextChild(0);
          Matcher range = RANGE.matcher(table.attribute("ref"));
          if (table.attribute("totalsRowCount").equals("1") && range.matches()) {
            totals.add(
                new TotalRow(
                    Long.parseLong(range.group(3)),
                    column(range.group(1)),
                    column(range.group(2)) + 1));
          }
        }
      }
    }
    return totals;
  }

  private static int column(String letters) {
    return letters.chars().reduce(0, (column, letter) -> column * 26 + letter - 'A' + 1) - 1;
  }

  /** Whether a row is this total, and not a row of another table that stands beside it. */
  boolean is(SheetRow row, int firstColumn) {
    return row.number() == number
        && firstColumn < end
        && (first <= firstColumn || row.first() >= first);
  }
}
