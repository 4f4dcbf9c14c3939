package dev.keyway.file.excel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import com.fasterxml.aalto.stax.OutputFactoryImpl;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.compress.archivers.zip.Zip64Mode;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.codehaus.stax2.XMLStreamReader2;
import org.codehaus.stax2.XMLStreamWriter2;

/**
 * Copies a workbook, with the rows of another workbook's sheets at the end of its own sheets of the
 * same names. The added rows already have their final numbers. Sheets are streamed, and every part
 * that need not change is copied byte for byte.
 */
final class XlsxGraft {
  /** Excel shows a date as ##### in a column of its default width. */
  private static final String EMPTY_SHEET =
      """
      <worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">\
      <sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/><sheetData/></worksheet>""";

  private final XlsxPackage old;
  private final XlsxPackage added;
  private final WorkbookParts parts;
  private final WorkbookParts addedParts;
  private final List<String> styles;

  XlsxGraft(XlsxPackage old, XlsxPackage added) throws IOException {
    this.old = old;
    this.added = added;
    parts = new WorkbookParts(old);
    addedParts = new WorkbookParts(added);
    if (parts.is1904()) {
      throw new IOException("its dates count from 1904; turn that off in Excel's options");
    }
    styles = parts.stylesLike(addedParts);
  }

  void write(List<String> sheets, OutputStream out) throws IOException {
    Map<String, String> addedByPart = new LinkedHashMap<>();
    for (String sheet : sheets) {
      Optional<String> part = parts.sheet(sheet);
      addedByPart.put(
          part.isPresent() ? part.get() : parts.addSheet(sheet),
          addedParts.sheet(sheet).orElseThrow());
    }
    parts.recalculateOnOpening();
    try (ZipArchiveOutputStream zip =
        new ZipArchiveOutputStream(CloseShieldOutputStream.wrap(out))) {
      // Some spreadsheet programs refuse Zip64.
      zip.setUseZip64(Zip64Mode.Never);
      List<String> changed = new ArrayList<>(parts.names());
      changed.addAll(addedByPart.keySet());
      old.copyAllBut(changed, zip);
      for (String part : changed) {
        zip.putArchiveEntry(new ZipArchiveEntry(part));
        String rows = addedByPart.get(part);
        if (rows == null) {
          parts.write(part, CloseShieldOutputStream.wrap(zip));
        } else {
          writeSheet(part, rows, CloseShieldOutputStream.wrap(zip));
        }
        zip.closeArchiveEntry();
      }
    }
  }

  private void writeSheet(String part, String rows, OutputStream out) throws IOException {
    try (InputStream in =
        old.has(part)
            ? old.checked(part, XlsxPackage.LARGEST_DATA)
            : new ByteArrayInputStream(EMPTY_SHEET.getBytes(UTF_8))) {
      XMLStreamReader2 sheet = reader(in);
      XMLStreamWriter2 copy =
          (XMLStreamWriter2) new OutputFactoryImpl().createXMLStreamWriter(out, "UTF-8");
      copy.writeStartDocument("UTF-8", "1.0");
      while (sheet.next() != XMLStreamReader2.END_DOCUMENT) {
        if (sheet.isStartElement() && sheet.getLocalName().equals("dimension")) {
          // It is optional, and would leave the new rows out.
          sheet.skipElement();
        } else {
          if (endsRows(sheet)) {
            writeRows(rows, Objects.toString(sheet.getPrefix(), ""), sheet.getNamespaceURI(), copy);
          }
          copy.copyEventFromReader(sheet, false);
        }
      }
      copy.close();
    } catch (XMLStreamException e) {
      throw new IOException("its part " + part + " cannot be copied", e);
    }
  }

  /** Writes the added rows with the old sheet's prefix, and the old workbook's styles. */
  private void writeRows(String part, String prefix, String namespace, XMLStreamWriter2 copy)
      throws IOException, XMLStreamException {
    try (InputStream in = added.checked(part, XlsxPackage.LARGEST_DATA)) {
      XMLStreamReader2 rows = reader(in);
      do {
        rows.next();
      } while (!rows.isStartElement() || !rows.getLocalName().equals("sheetData"));
      for (rows.next(); !endsRows(rows); rows.next()) {
        if (rows.isStartElement()) {
          copy.writeStartElement(prefix, rows.getLocalName(), namespace);
          writeAttributes(rows, copy);
        } else {
          copy.copyEventFromReader(rows, false);
        }
      }
    }
  }

  private void writeAttributes(XMLStreamReader2 rows, XMLStreamWriter2 copy)
      throws XMLStreamException {
    for (int at = 0; at < rows.getAttributeCount(); at++) {
      String name = rows.getAttributeLocalName(at);
      String value = rows.getAttributeValue(at);
      copy.writeAttribute(
          Objects.toString(rows.getAttributePrefix(at), ""),
          Objects.toString(rows.getAttributeNamespace(at), ""),
          name,
          name.equals("s") ? styles.get(Integer.parseInt(value)) : value);
    }
  }

  private static boolean endsRows(XMLStreamReader2 sheet) {
    return sheet.isEndElement() && sheet.getLocalName().equals("sheetData");
  }

  private static XMLStreamReader2 reader(InputStream in) throws XMLStreamException {
    XMLInputFactory factory = new InputFactoryImpl();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    return (XMLStreamReader2) factory.createXMLStreamReader(in);
  }
}
