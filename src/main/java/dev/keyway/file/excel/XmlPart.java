package dev.keyway.file.excel;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import dev.keyway.file.text.TextFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.input.ProxyInputStream;
import org.codehaus.stax2.XMLInputFactory2;
import org.jspecify.annotations.Nullable;

/**
 * Walks one XML part of a workbook, by local names, in bounded memory. It expands no entities, and
 * holds the part to the size and checksum that the archive declares.
 */
final class XmlPart implements Closeable {
  /** The most characters in one cell. */
  private static final int LONGEST_TEXT = 1 << 20;

  private static final int LONGEST_TOKEN = 8 << 20;
  private static final int DEEPEST = 100;
  private static final long ALWAYS_FINE = 64 << 20;
  private static final long WORTH_A_THREAD = 8 << 20;
  private static final int HIGHEST_RATIO = 200;
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  private final ZipArchiveEntry entry;
  private final InputStream in;
  private final CRC32 checksum = new CRC32();
  private final XMLStreamReader xml;
  private final StringBuilder text = new StringBuilder();
  private long bytesRead;
  private long tokenStart;
  private int depth;

  /** Opens a part of at most so many megabytes. */
  XmlPart(ZipFile zip, ZipArchiveEntry entry, long mostMegabytes) throws IOException {
    this.entry = entry;
    long size = entry.getSize();
    if (size > mostMegabytes << 20
        || (size > ALWAYS_FINE && size / HIGHEST_RATIO > entry.getCompressedSize())) {
      throw new IOException(
          "its part %s unpacks to %s MB, past the limit of %s MB or of %s times its packed size; save the data as CSV"
              .formatted(entry.getName(), size >> 20, mostMegabytes, HIGHEST_RATIO));
    }
    InputStream unpacked = zip.getInputStream(entry);
    in = new Guard(size > WORTH_A_THREAD ? TextFile.readAhead(unpacked) : unpacked);
    XMLInputFactory factory = new InputFactoryImpl();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
    try {
      xml = factory.createXMLStreamReader(in);
    } catch (XMLStreamException e) {
      in.close();
      throw explain(e);
    }
  }

  /**
   * Moves to the next child of the element at this depth (the root is at 1), or returns false at
   * its end.
   */
  boolean nextChild(int parent) throws IOException {
    while (depth >= parent) {
      int event = advance();
      if (event == XMLStreamConstants.END_DOCUMENT) {
        return false;
      }
      if (event == XMLStreamConstants.START_ELEMENT && depth == parent + 1) {
        return true;
      }
    }
    return false;
  }

  /** Moves to the next such child that has this name. */
  boolean nextChild(int parent, String name) throws IOException {
    while (nextChild(parent)) {
      if (name().equals(name)) {
        return true;
      }
    }
    return false;
  }

  String name() {
    return xml.getLocalName();
  }

  /** An attribute of the current element; empty if it has none. */
  String attribute(String name) {
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (xml.getAttributeLocalName(i).equals(name)) {
        return xml.getAttributeValue(i);
      }
    }
    return "";
  }

  /** The current element's text. */
  String text() throws IOException {
    text.setLength(0);
    appendText();
    return unescaped();
  }

  /** The text of a string's runs, without its phonetic guides. */
  String richText() throws IOException {
    text.setLength(0);
    int string = depth;
    while (nextChild(string)) {
      if (name().equals("t") || (name().equals("r") && nextChild(string + 1, "t"))) {
        appendText();
      }
    }
    return unescaped();
  }

  private void appendText() throws IOException {
    for (int element = depth; depth >= element; ) {
      int event = advance();
      if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
        text.append(xml.getTextCharacters(), xml.getTextStart(), xml.getTextLength());
        if (text.length() > LONGEST_TEXT) {
          throw tooLong();
        }
      }
    }
  }

  private String unescaped() {
    String escaped = text.toString();
    return !escaped.contains("_x")
        ? escaped
        : ESCAPE
            .matcher(escaped)
            .replaceAll(
                match ->
                    Matcher.quoteReplacement(
                        String.valueOf((char) Integer.parseInt(match.group(1), 16))));
  }

  private int advance() throws IOException {
    try {
      tokenStart = bytesRead;
      int event = xml.hasNext() ? xml.next() : XMLStreamConstants.END_DOCUMENT;
      depth +=
          event == XMLStreamConstants.START_ELEMENT
              ? 1
              : event == XMLStreamConstants.END_ELEMENT ? -1 : 0;
      if (depth > DEEPEST) {
        throw new IOException("its XML is nested deeper than the limit of " + DEEPEST);
      }
      return event;
    } catch (XMLStreamException e) {
      throw explain(e);
    }
  }

  /** Reads past the rest, so that the checksum is tested. */
  void finish() throws IOException {
    byte[] scratch = new byte[1 << 13];
    do {
      tokenStart = bytesRead;
    } while (in.read(scratch) >= 0);
    if (checksum.getValue() != entry.getCrc()) {
      throw damaged(null);
    }
  }

  private IOException explain(XMLStreamException failure) {
    return failure.getCause() instanceof IOException cause && cause.getClass() == IOException.class
        ? cause
        : damaged(failure);
  }

  /** The failure for content that no spreadsheet program writes. */
  IOException damaged(@Nullable Throwable cause) {
    return new IOException(
        "its part " + entry.getName() + " is damaged; open the workbook in Excel and save it again",
        cause);
  }

  private static IOException tooLong() {
    return new IOException(
        "a cell or another text in it is longer than the limit of 1,048,576 characters");
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private final class Guard extends ProxyInputStream {
    Guard(InputStream unpacked) {
      super(unpacked);
    }

    @Override
    public int read(byte[] bytes) throws IOException {
      return read(bytes, 0, bytes.length);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = super.read(bytes, offset, length);
      checksum.update(bytes, offset, Math.max(0, count));
      bytesRead += Math.max(0, count);
      if (bytesRead > entry.getSize()) {
        throw damaged(null);
      }
      if (bytesRead - tokenStart > LONGEST_TOKEN) {
        throw tooLong();
      }
      return count;
    }
  }
}
