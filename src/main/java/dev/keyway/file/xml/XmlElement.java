package dev.keyway.file.xml;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An element of a record, or one that stands around records. Names have no namespace prefix. */
final class XmlElement {
  /** About what an element or a text takes in memory, beside its characters. */
  private static final int OVERHEAD = 64;

  private final String name;
  private final String[] attributes;
  private final @Nullable XmlElement parent;
  private final long line;
  private final List<XmlElement> children = new ArrayList<>();

  /** Its texts and its children, in their order. */
  private final List<Object> content = new ArrayList<>();

  private long bytes = OVERHEAD;
  private boolean isClosed;

  /** The attributes are names and values in turn. */
  XmlElement(String name, String[] attributes, @Nullable XmlElement parent, long line) {
    this.name = name;
    this.attributes = attributes;
    this.parent = parent;
    this.line = line;
    for (String text : attributes) {
      bytes += OVERHEAD + text.length();
    }
  }

  void add(String text) {
    content.add(text);
    bytes += OVERHEAD + text.length();
  }

  void add(XmlElement child) {
    children.add(child);
    content.add(child);
    bytes += child.bytes;
  }

  void close() {
    isClosed = true;
  }

  boolean isClosed() {
    return isClosed;
  }

  String name() {
    return name;
  }

  @Nullable XmlElement parent() {
    return parent;
  }

  long line() {
    return line;
  }

  /** About how much memory it takes, with all that it holds. */
  long bytes() {
    return bytes;
  }

  List<XmlElement> children() {
    return children;
  }

  List<String> attributeNames() {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < attributes.length; i += 2) {
      names.add(attributes[i]);
    }
    return names;
  }

  @Nullable String attribute(String wanted) {
    for (int i = 0; i < attributes.length; i += 2) {
      if (attributes[i].equals(wanted)) {
        return attributes[i + 1];
      }
    }
    return null;
  }

  /** Whether it has text of its own, other than the white space between its children. */
  boolean hasText() {
    for (Object part : content) {
      if (part instanceof String text && !text.isBlank()) {
        return true;
      }
    }
    return false;
  }

  /** All the text within it, that of its children too. */
  String text() {
    if (content.size() == 1 && content.get(0) instanceof String only) {
      return only;
    }
    StringBuilder text = new StringBuilder();
    content.forEach(part -> text.append(part instanceof XmlElement child ? child.text() : part));
    return text.toString();
  }

  /** Its path from the root, as {@code /Orders/Order}. */
  String path() {
    return (parent == null ? "" : parent.path()) + "/" + name;
  }

  /** It as XML again, for a row that is rejected. */
  String markup() {
    StringBuilder xml = new StringBuilder("<").append(name);
    for (int i = 0; i < attributes.length; i += 2) {
      xml.append(' ')
          .append(attributes[i])
          .append("=\"")
          .append(escape(attributes[i + 1]))
          .append('"');
    }
    xml.append('>');
    content.forEach(
        part ->
            xml.append(
                part instanceof XmlElement child ? child.markup() : escape(part.toString())));
    return xml.append("</").append(name).append('>').toString();
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
  }
}
