package dev.keyway.file.excel;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.poi.EncryptedDocumentException;
import org.apache.poi.OldFileFormatException;
import org.apache.poi.hssf.record.BOFRecord;
import org.apache.poi.hssf.record.BoolErrRecord;
import org.apache.poi.hssf.record.BoundSheetRecord;
import org.apache.poi.hssf.record.CellValueRecordInterface;
import org.apache.poi.hssf.record.DateWindow1904Record;
import org.apache.poi.hssf.record.EOFRecord;
import org.apache.poi.hssf.record.ExtendedFormatRecord;
import org.apache.poi.hssf.record.FormatRecord;
import org.apache.poi.hssf.record.FormulaRecord;
import org.apache.poi.hssf.record.LabelRecord;
import org.apache.poi.hssf.record.LabelSSTRecord;
import org.apache.poi.hssf.record.NumberRecord;
import org.apache.poi.hssf.record.RecordFactoryInputStream;
import org.apache.poi.hssf.record.SSTRecord;
import org.apache.poi.hssf.record.StringRecord;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.FormulaError;
import org.jspecify.annotations.Nullable;

/** Reads a sheet of an Excel 97-2003 workbook, record by record, from a copy of it in memory. */
final class XlsReader implements SheetReader {
  private static final long LARGEST_FILE = 32 << 20;
  private static final int MOST_ROWS = 1 << 16;

  private final POIFSFileSystem file;
  private final RecordFactoryInputStream records;
  private final List<BoundSheetRecord> sheets = new ArrayList<>();
  private final List<CellFormat> formats = new ArrayList<>();
  private final List<Tab> tabs;
  private final String name;
  private SSTRecord strings = new SSTRecord();
  private boolean is1904;
  private int depth;
  private @Nullable CellValueRecordInterface pending;

  private XlsReader(POIFSFileSystem file, String path, @Nullable String wanted) throws IOException {
    this.file = file;
    records =
        new RecordFactoryInputStream(
            file.createDocumentInputStream(HSSFWorkbook.getWorkbookDirEntryName(file.getRoot())),
            false);
    readWorkbook();
    tabs =
        sheets.stream()
            .map(sheet -> new Tab(sheet.getSheetname(), sheet.isHidden() || sheet.isVeryHidden()))
            .toList();
    BoundSheetRecord chosen = sheets.get(SheetReader.choose(path, tabs, wanted));
    name = chosen.getSheetname();
    for (BoundSheetRecord sheet : sheets) {
      if (sheet.getPositionOfBof() < chosen.getPositionOfBof()) {
        do {
          pending = nextCell();
        } while (pending != null);
      }
    }
    pending = nextCell();
  }

  static SheetReader open(String path, @Nullable String sheet) throws IOException {
    if (Storage.size(path) > LARGEST_FILE) {
      throw new IOException("it is larger than the limit of 32 MB for .xls; save it as .xlsx");
    }
    try (InputStream in = Storage.open(path)) {
      return new XlsReader(new POIFSFileSystem(in), path, sheet);
    } catch (KeywayException e) {
      throw e;
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  private static IOException explain(RuntimeException failure) {
    return new IOException(
        failure instanceof EncryptedDocumentException
            ? "the workbook is protected by a password; save a copy without one"
            : failure instanceof OldFileFormatException
                ? "the workbook is older than Excel 97; save it as .xlsx"
                : "it is damaged, or is not a workbook; open it in Excel and save it again",
        failure);
  }

  private void readWorkbook() throws IOException {
    Map<Integer, String> codes = new HashMap<>();
    List<Integer> formatIds = new ArrayList<>();
    do {
      Object record = nextRecord();
      if (record instanceof BoundSheetRecord sheet) {
        sheets.add(sheet);
      } else if (record instanceof FormatRecord format) {
        codes.put(format.getIndexCode(), format.getFormatString());
      } else if (record instanceof ExtendedFormatRecord style) {
        formatIds.add(Short.toUnsignedInt(style.getFormatIndex()));
      } else if (record instanceof DateWindow1904Record window) {
        is1904 = window.getWindowing() == 1;
      } else if (record instanceof SSTRecord table) {
        strings = table;
      }
    } while (depth > 0);
    formatIds.forEach(id -> formats.add(CellFormat.of(id, codes.get(id))));
  }

  private Object nextRecord() throws IOException {
    Object record = records.nextRecord();
    if (record == null) {
      throw new IOException("the workbook is cut short");
    }
    depth += record instanceof BOFRecord ? 1 : record instanceof EOFRecord ? -1 : 0;
    return record;
  }

  /** The sheet's next cell, or null at its end. The cells of an embedded chart lie deeper. */
  private @Nullable CellValueRecordInterface nextCell() throws IOException {
    do {
      if (nextRecord() instanceof CellValueRecordInterface cell && depth == 1) {
        return cell;
      }
    } while (depth > 0);
    return null;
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
  public String name() {
    return name;
  }

  @Override
  public long estimateRows(int columns) {
    return MOST_ROWS;
  }

  @Override
  public boolean next(SheetRow row) throws IOException {
    if (pending == null) {
      return false;
    }
    int index = pending.getRow();
    row.start(index + 1L);
    try {
      for (; pending != null && pending.getRow() <= index; pending = nextCell()) {
        if (pending.getRow() < index) {
          throw new IllegalStateException("the cells are out of order");
        }
        readCell(pending, row);
      }
      return true;
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  private void readCell(CellValueRecordInterface cell, SheetRow row) throws IOException {
    int column = cell.getColumn();
    if (cell instanceof NumberRecord number) {
      setNumber(cell, number.getValue(), row);
    } else if (cell instanceof LabelSSTRecord shared) {
      row.setText(column, strings.getString(shared.getSSTIndex()).getString());
    } else if (cell instanceof LabelRecord label) {
      row.setText(column, label.getValue());
    } else if (cell instanceof BoolErrRecord flag && flag.isBoolean()) {
      row.setText(column, String.valueOf(flag.getBooleanValue()));
    } else if (cell instanceof BoolErrRecord error) {
      row.setError(column, FormulaError.forInt(error.getErrorValue()).getString());
    } else if (cell instanceof FormulaRecord formula) {
      switch (formula.getCachedResultTypeEnum()) {
        case NUMERIC -> setNumber(cell, formula.getValue(), row);
        case BOOLEAN -> row.setText(column, String.valueOf(formula.getCachedBooleanValue()));
        case ERROR ->
            row.setError(column, FormulaError.forInt(formula.getCachedErrorValue()).getString());
        default -> row.setText(column, formula.hasCachedResultString() ? savedText() : "");
      }
    }
  }

  private void setNumber(CellValueRecordInterface cell, double value, SheetRow row)
      throws IOException {
    row.setNumber(
        cell.getColumn(),
        Double.toString(value),
        formats.get(Short.toUnsignedInt(cell.getXFIndex())),
        is1904);
  }

  /** A formula's text follows it in a record of its own, perhaps after the shared formula. */
  private String savedText() throws IOException {
    Object record = nextRecord();
    return ((StringRecord) (record instanceof StringRecord ? record : nextRecord())).getString();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
