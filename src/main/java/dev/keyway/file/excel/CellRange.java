package dev.keyway.file.excel;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The part of a sheet that is read.
 *
 * @param firstColumn from 0, as is {@code lastColumn}
 * @param firstRow from 1, as is {@code lastRow}
 */
record CellRange(int firstColumn, int firstRow, int lastColumn, int lastRow)
    implements Serializable {
  static final CellRange ALL = new CellRange(0, 1, Integer.MAX_VALUE, Integer.MAX_VALUE);

  private static final Pattern CORNERS =
      Pattern.compile("([A-Z]{1,3})(\\d{1,7})?:([A-Z]{1,3})(\\d{1,7})?");

  /** Reads {@code B3:F20}. A row that is left out is the sheet's first or its last. */
  static CellRange parse(String text) {
    Matcher corners = CORNERS.matcher(text.toUpperCase(Locale.ROOT));
    if (corners.matches()) {
      CellRange range =
          new CellRange(
              column(corners.group(1)),
              corners.group(2) == null ? ALL.firstRow : Integer.parseInt(corners.group(2)),
              column(corners.group(3)),
              corners.group(4) == null ? ALL.lastRow : Integer.parseInt(corners.group(4)));
      if (range.holds(range.firstColumn, range.firstRow)
          && range.lastColumn < SheetRow.MOST_COLUMNS) {
        return range;
      }
    }
    throw KeywayException.invalid(
        "cells is %s; write its top left and bottom right corners, as in B3:F20, or B3:F for all rows from the third"
            .formatted(KeywayException.quote(text)));
  }

  private static int column(String letters) {
    return letters.chars().reduce(0, (number, letter) -> number * 26 + letter - 'A' + 1) - 1;
  }

  boolean holds(int column, long row) {
    return column >= firstColumn && column <= lastColumn && row >= firstRow && row <= lastRow;
  }
}
