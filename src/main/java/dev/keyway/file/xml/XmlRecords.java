package dev.keyway.file.xml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import dev.keyway.data.KeywayException;
import dev.keyway.file.text.TextFile;
import dev.keyway.io.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import javax.xml.XMLConstants;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.ProxyInputStream;
import org.codehaus.stax2.XMLInputFactory2;
import org.jspecify.annotations.Nullable;

/**
 * Streams the records of a document, each as a small tree. It reads no DTD, so it expands no entity
 * but XML's own five and fetches nothing.
 */
final class XmlRecords implements Closeable {
  private static final int DEEPEST = 100;
  private static final int MOST_PATHS = 1000;
  private static final long LARGEST_RECORD = 16 << 20;
  private static final long MOST_WAITING = 64 << 20;

  private final XmlDocument document;
  private final InputStream in;
  private final XMLStreamReader xml;
  private final Set<String> paths = new LinkedHashSet<>();

  /** Records that are read, but of which the first still lacks a value from further down. */
  private final Deque<XmlElement> waiting = new ArrayDeque<>();

  private long waitingBytes;
  private long bytesRead;
  private long tokenStart;
  private @Nullable XmlElement current;
  private int depth;

  /** The depth of the record, or of the element beside records, that is being kept; or 0. */
  private int keptDepth;

  private boolean isInRecord;
  private boolean hasRecords;

  XmlRecords(XmlDocument document) throws IOException {
    this.document = document;
    TextFile file = document.file();
    in =
        new ProxyInputStream(
            document.isDecoded() ? file.read(file.start(), TextFile.END) : file.stored(0)) {
          @Override
          protected void afterRead(int count) throws IOException {
            bytesRead += Math.max(0, count);
            if (bytesRead - tokenStart > LARGEST_RECORD) {
              throw new IOException("a text or a tag is longer than the limit of 16 MB");
            }
          }
        };
    XMLInputFactory factory = new InputFactoryImpl();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
    try {
      xml =
          document.isDecoded()
              ? factory.createXMLStreamReader(new InputStreamReader(in, UTF_8.newDecoder()))
              : factory.createXMLStreamReader(in);
    } catch (XMLStreamException e) {
      in.close();
      throw broken(e);
    }
  }

  /** The next record, or null at the end. */
  @Nullable XmlElement next() {
    try {
      boolean isReady = isFirstReady();
      while (!isReady && xml.hasNext()) {
        isReady = advance() && isFirstReady();
      }
    } catch (XMLStreamException e) {
      throw broken(e);
    }
    XmlElement record = waiting.poll();
    waitingBytes -= record == null ? 0 : record.bytes();
    return record;
  }

  private boolean isFirstReady() {
    XmlElement first = waiting.peek();
    if (first == null) {
      return false;
    }
    for (FieldPath field : document.beside()) {
      if (field.isAwaited(first)) {
        if (waitingBytes > MOST_WAITING) {
          throw failure(
              "more than the limit of 64 MB of records come before any %s; read it as a record of its own, and look it up"
                  .formatted(KeywayException.quote(field.toString())));
        }
        return false;
      }
    }
    return true;
  }

  /** Reads one event, and returns whether it ended a record or an element outside records. */
  private boolean advance() throws XMLStreamException {
    tokenStart = bytesRead;
    switch (xml.next()) {
      case XMLStreamConstants.START_ELEMENT -> start();
      case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE -> {
        if (keptDepth > 0 && current != null) {
          current.add(xml.getText());
          checkSize(current);
        }
      }
      case XMLStreamConstants.END_ELEMENT -> {
        end(requireNonNull(current));
        return !isInRecord;
      }
      default -> {}
    }
    return false;
  }

  private void start() {
    if (++depth > DEEPEST) {
      throw failure("the elements are nested deeper than the limit of " + DEEPEST);
    }
    long line = isInRecord ? 0 : xml.getLocation().getLineNumber();
    XmlElement element = new XmlElement(xml.getLocalName(), attributes(), current, line);
    current = element;
    if (isInRecord) {
      return;
    }
    if (document.records().matches(element)) {
      isInRecord = true;
      hasRecords = true;
      keptDepth = depth;
    } else if (keptDepth == 0 && isWanted(element.name())) {
      keptDepth = depth;
    }
    if (!hasRecords && paths.size() < MOST_PATHS) {
      paths.add(element.path());
    }
  }

  private boolean isWanted(String name) {
    return document.beside().stream().anyMatch(field -> field.down().get(0).name().equals(name));
  }

  /** Names and values in turn, without those such as {@code xsi:nil} that describe the XML. */
  private String[] attributes() {
    String[] attributes = new String[2 * xml.getAttributeCount()];
    int count = 0;
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      String name = xml.getAttributeLocalName(i);
      if (name.equals("type")
          || !XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(xml.getAttributeNamespace(i))) {
        attributes[count++] = name;
        attributes[count++] = xml.getAttributeValue(i);
      }
    }
    return count == attributes.length ? attributes : Arrays.copyOf(attributes, count);
  }

  private void end(XmlElement element) {
    element.close();
    XmlElement parent = element.parent();
    if (isInRecord && depth == keptDepth) {
      isInRecord = false;
      waiting.add(element);
      waitingBytes += element.bytes();
    } else if (keptDepth > 0 && parent != null) {
      parent.add(element);
      checkSize(parent);
    }
    keptDepth = depth == keptDepth ? 0 : keptDepth;
    depth--;
    current = parent;
  }

  private void checkSize(XmlElement element) {
    if (element.bytes() > LARGEST_RECORD) {
      throw failure(
          "the element %s takes more than the limit of 16 MB; set records to the element that repeats within it"
              .formatted(KeywayException.quote(element.path())));
    }
  }

  /** The paths of the elements before the first record. */
  Set<String> paths() {
    return paths;
  }

  private KeywayException failure(String problem) {
    return KeywayException.failed(place(xml.getLocation()) + problem);
  }

  private KeywayException broken(XMLStreamException failure) {
    String cause = Objects.toString(failure.getMessage(), "").lines().findFirst().orElse("");
    String problem;
    if (failure.getCause() instanceof CharacterCodingException || cause.contains("UTF-8")) {
      problem = document.file().wrongEncoding();
    } else if (failure.getCause() instanceof IOException unreadable) {
      problem = Storage.explain(unreadable);
    } else if (cause.contains("ENTITY_REFERENCE") || cause.contains("eneral entity")) {
      problem =
          "it uses an entity that XML itself does not define, and a DTD is never read; write the character, or its number as in &#233;";
    } else {
      problem = "the XML is broken or cut short: " + KeywayException.printable(cause);
    }
    return KeywayException.failed(place(failure.getLocation()) + problem, failure);
  }

  private String place(@Nullable Location location) {
    return document.path() + (location == null ? "" : ", line " + location.getLineNumber()) + ": ";
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
