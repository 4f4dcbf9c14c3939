package dev.keyway.file.excel;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** The small parts of a workbook that list its sheets and its styles, as they are being changed. */
final class WorkbookParts {
  private static final String LINKS =
      "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

  /** The formats before this one are built in. */
  private static final int FIRST_OWN_FORMAT = 164;

  private final XlsxPackage archive;
  private final String workbook;
  private final List<XlsxPackage.Link> links;
  private final Map<String, Document> documents = new LinkedHashMap<>();

  WorkbookParts(XlsxPackage archive) throws IOException {
    this.archive = archive;
    workbook = archive.workbook();
    links = archive.links(workbook);
  }

  /** The parts that have been read, and may have changed. */
  List<String> names() {
    return List.copyOf(documents.keySet());
  }

  void write(String part, OutputStream out) throws IOException {
    try {
      TransformerFactory.newDefaultInstance()
          .newTransformer()
          .transform(new DOMSource(documents.get(part)), new StreamResult(out));
    } catch (TransformerException e) {
      throw new IOException(e);
    }
  }

  boolean is1904() throws IOException {
    return all(root(workbook), "workbookPr").stream()
        .anyMatch(settings -> settings.getAttribute("date1904").matches("1|true"));
  }

  /** Has Excel work out the formulas again, since their saved values lack the new rows. */
  void recalculateOnOpening() throws IOException {
    all(root(workbook), "calcPr").forEach(settings -> settings.setAttribute("fullCalcOnLoad", "1"));
  }

  /** The part of the sheet with this name, in any case. */
  Optional<String> sheet(String name) throws IOException {
    for (Element sheet : all(root(workbook), "sheet")) {
      if (sheet.getAttribute("name").equalsIgnoreCase(name)) {
        String id = sheet.getAttributeNS(LINKS, "id");
        return Optional.of(
            links.stream()
                .filter(link -> link.id().equals(id))
                .map(XlsxPackage.Link::part)
                .findFirst()
                .orElseThrow(() -> lacks("part for a sheet")));
      }
    }
    return Optional.empty();
  }

  /** Lists a further sheet, and returns the name that its part must have. */
  String addSheet(String name) throws IOException {
    Element sheets = only(root(workbook), "sheets");
    int number = greatest(all(sheets, "sheet"), "sheetId") + 1;
    String id = "added" + number;
    while (archive.has(sheetPart(id))) {
      id += "_";
    }
    add(sheets, "sheet", "name", name, "sheetId", String.valueOf(number))
        .setAttributeNS(LINKS, "r:id", id);
    String part = sheetPart(id);
    add(
        root(XlsxPackage.linksOf(workbook)),
        "Relationship",
        "Id",
        id,
        "Type",
        LINKS + "/worksheet",
        "Target",
        "/" + part);
    add(
        root("[Content_Types].xml"),
        "Override",
        "PartName",
        "/" + part,
        "ContentType",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml");
    return part;
  }

  private static String sheetPart(String id) {
    return "xl/worksheets/" + id + ".xml";
  }

  /** For each cell style of another workbook, the number of one here that shows values alike. */
  List<String> stylesLike(WorkbookParts other) throws IOException {
    List<String> numbers = new ArrayList<>();
    for (Element style : all(only(other.styles(), "cellXfs"), "xf")) {
      String format = style.getAttribute("numFmtId");
      Optional<Element> own = find(all(other.styles(), "numFmt"), "numFmtId", format);
      numbers.add(style(own.isEmpty() ? format : format(own.get().getAttribute("formatCode"))));
    }
    return numbers;
  }

  private String format(String code) throws IOException {
    Element styles = styles();
    if (all(styles, "numFmts").isEmpty()) {
      styles.insertBefore(add(styles, "numFmts"), styles.getFirstChild());
    }
    Element formats = only(styles, "numFmts");
    int free = Math.max(FIRST_OWN_FORMAT, greatest(all(styles, "numFmt"), "numFmtId") + 1);
    return find(all(formats, "numFmt"), "formatCode", code)
        .orElseGet(
            () -> add(formats, "numFmt", "numFmtId", String.valueOf(free), "formatCode", code))
        .getAttribute("numFmtId");
  }

  /** The number of a style that has a format, and is otherwise plain. */
  private String style(String format) throws IOException {
    Element styles = only(styles(), "cellXfs");
    List<Element> known = all(styles, "xf");
    Element wanted =
        add(
            styles,
            "xf",
            "numFmtId",
            format,
            "fontId",
            "0",
            "fillId",
            "0",
            "borderId",
            "0",
            "applyNumberFormat",
            "1");
    int number =
        IntStream.range(0, known.size())
            .filter(at -> known.get(at).isEqualNode(wanted))
            .findFirst()
            .orElse(known.size());
    if (number < known.size()) {
      styles.removeChild(wanted);
      styles.setAttribute("count", String.valueOf(known.size()));
    }
    return String.valueOf(number);
  }

  private Element styles() throws IOException {
    String part = XlsxPackage.find(links, "styles");
    if (part == null) {
      throw lacks("styles");
    }
    return root(part);
  }

  private Element root(String part) throws IOException {
    Document document = documents.get(part);
    if (document == null) {
      try (InputStream in = archive.checked(part, XlsxPackage.LARGEST_OTHER)) {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
        factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
        factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
        DocumentBuilder builder = factory.newDocumentBuilder();
        // Without a handler the parser also prints what it throws.
        builder.setErrorHandler(new DefaultHandler());
        document = builder.parse(in);
      } catch (SAXException | ParserConfigurationException e) {
        throw new IOException("its part " + part + " is damaged", e);
      }
      documents.put(part, document);
    }
    return document.getDocumentElement();
  }

  /** Adds a child with these names and values as attributes, and counts it if its list does. */
  private static Element add(Element list, String name, String... attributes) {
    String prefix = list.getPrefix() == null ? "" : list.getPrefix() + ":";
    Element child = list.getOwnerDocument().createElementNS(list.getNamespaceURI(), prefix + name);
    for (int at = 0; at < attributes.length; at += 2) {
      child.setAttributeNS(null, attributes[at], attributes[at + 1]);
    }
    list.appendChild(child);
    if (list.hasAttribute("count")) {
      list.setAttribute("count", String.valueOf(all(list, name).size()));
    }
    return child;
  }

  private static List<Element> all(Element within, String name) {
    NodeList found = within.getElementsByTagNameNS(within.getNamespaceURI(), name);
    return IntStream.range(0, found.getLength()).mapToObj(at -> (Element) found.item(at)).toList();
  }

  private static Element only(Element within, String name) throws IOException {
    return all(within, name).stream().findFirst().orElseThrow(() -> lacks(name));
  }

  private static Optional<Element> find(List<Element> elements, String attribute, String value) {
    return elements.stream().filter(each -> each.getAttribute(attribute).equals(value)).findFirst();
  }

  private static int greatest(List<Element> elements, String attribute) {
    return elements.stream()
        .map(each -> each.getAttribute(attribute))
        .filter(digits -> digits.matches("\\d{1,9}"))
        .mapToInt(Integer::parseInt)
        .max()
        .orElse(0);
  }

  private static IOException lacks(String what) {
    return new IOException("it has no " + what + "; open the workbook in Excel and save it again");
  }
}
