package dev.keyway.file.excel;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.file.spi.Signature;
import dev.keyway.io.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Streams the rows of one sheet of a workbook. */
interface SheetReader extends Closeable {
  /** A sheet as its workbook lists it. */
  record Tab(String name, boolean isHidden) {}

  /** Opens the named sheet, or else the first visible one, of a workbook in either format. */
  static SheetReader open(String path, @Nullable String sheet) throws IOException {
    Signature signature = Signature.of(Storage.open(path));
    if (signature == Signature.ZIP) {
      return XlsxReader.open(path, sheet);
    }
    if (signature == Signature.OFFICE) {
      return XlsReader.open(path, sheet);
    }
    throw new IOException(
        signature != null
            ? "it is " + signature.description()
            : "it is not a workbook. If it is delimited text, end its name in .csv; otherwise open it in Excel and save it as .xlsx");
  }

  /** The position among a workbook's sheets of the one to read. */
  static int choose(String path, List<Tab> tabs, @Nullable String sheet) {
    List<String> names = tabs.stream().map(Tab::name).toList();
    int chosen =
        sheet == null
            ? tabs.stream().map(Tab::isHidden).toList().indexOf(false)
            : Names.indexOf(sheet, names);
    if (chosen < 0) {
      throw KeywayException.invalid(
          (sheet == null ? "no visible sheet" : "no sheet " + KeywayException.quote(sheet))
              + " in "
              + path
              + ". "
              + Names.suggest(Objects.toString(sheet, ""), names));
    }
    return chosen;
  }

  /** All the workbook's sheets. */
  List<Tab> tabs();

  /** Whether the workbook counts its days from 1904. */
  boolean is1904();

  /** The rows that the sheet's own tables declare as their totals. */
  default List<TotalRow> totalRows() throws IOException {
    return List.of();
  }

  /** The sheet's name. */
  String name();

  /** More rows than the sheet is likely to have, if they fill so many columns. */
  long estimateRows(int columns);

  /** Fills in the next row, which may be empty, or returns false. */
  boolean next(SheetRow row) throws IOException;
}
