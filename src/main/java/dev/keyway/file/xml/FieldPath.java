package dev.keyway.file.xml;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a column's value is, from its record: some levels up, then down through elements, and then
 * perhaps an attribute.
 */
record FieldPath(int up, List<Child> down, @Nullable String attribute) implements Serializable {
  private static final String NAME = "(?:[^/@\\[\\]:=*()\\s]+:)?([^/@\\[\\]:=*()\\s]+)";

  /** One part of a path. Its groups: up, attribute, element, position, key, quote, key's value. */
  private static final Pattern PART =
      Pattern.compile(
          "\\G(?:(\\.\\.)|\\.|text\\(\\)$|@%1$s$|%1$s(?:\\[(?:([1-9]\\d{0,5})|@%1$s ?= ?(['\"])(.*?)\\6)])?)(?:/(?!$)|$)"
              .formatted(NAME));

  /**
   * A step down, to the children of a name.
   *
   * @param position which of them, from 1; or 0 for any
   * @param key if not null, only those in which this attribute has the value
   */
  record Child(String name, int position, @Nullable String key, String value)
      implements Serializable {
    Child(String name) {
      this(name, 0, null, "");
    }

    @Override
    public String toString() {
      return name
          + (position > 0
              ? "[" + position + "]"
              : key == null ? "" : "[@" + key + "='" + value + "']");
    }
  }

  static FieldPath parse(String path) {
    int up = 0;
    List<Child> down = new ArrayList<>();
    String attribute = null;
    int done = 0;
    for (Matcher part = PART.matcher(path); part.find(); done = part.end()) {
      if (part.group(1) != null && !down.isEmpty()) {
        break;
      }
      up += part.group(1) == null ? 0 : 1;
      attribute = part.group(2);
      if (part.group(3) != null) {
        int position = part.group(4) == null ? 0 : Integer.parseInt(part.group(4));
        down.add(
            new Child(part.group(3), position, part.group(5), Objects.toString(part.group(7), "")));
      }
    }
    if (done == 0 || done < path.length() || (up > 0 && down.isEmpty() && attribute == null)) {
      throw KeywayException.invalid(
          KeywayException.quote(path)
              + " is not a path from the record, such as @id, Address/City, ../@no, Phone[2] or Phone[@type='home']");
    }
    return new FieldPath(up, List.copyOf(down), attribute);
  }

  /** Whether the value lies in an element beside the record, which may come after it. */
  boolean isBeside() {
    return up > 0 && !down.isEmpty();
  }

  /** Whether more of the document could still give this field a value. */
  boolean isAwaited(XmlElement record) {
    XmlElement start = start(record);
    return isBeside() && start != null && !start.isClosed() && values(record).isEmpty();
  }

  private @Nullable XmlElement start(XmlElement record) {
    XmlElement start = record;
    for (int level = 0; level < up && start != null; level++) {
      start = start.parent();
    }
    return start;
  }

  /** The values that a record has here, of which a row can take one. */
  List<String> values(XmlElement record) {
    List<String> values = new ArrayList<>(1);
    XmlElement start = start(record);
    if (start != null) {
      collect(start, 0, values);
    }
    return values;
  }

  private void collect(XmlElement element, int level, List<String> values) {
    if (level == down.size()) {
      String value = attribute == null ? element.text() : element.attribute(attribute);
      if (value != null) {
        values.add(value);
      }
      return;
    }
    Child step = down.get(level);
    int seen = 0;
    for (XmlElement child : element.children()) {
      if (child.name().equals(step.name())
          && (step.position() == 0 || step.position() == ++seen)
          && (step.key() == null || step.value().equals(child.attribute(step.key())))) {
        collect(child, level + 1, values);
      }
    }
  }

  @Override
  public String toString() {
    List<String> parts = new ArrayList<>(Collections.nCopies(up, ".."));
    down.forEach(child -> parts.add(child.toString()));
    if (attribute != null) {
      parts.add("@" + attribute);
    }
    return parts.isEmpty() ? "." : String.join("/", parts);
  }
}
