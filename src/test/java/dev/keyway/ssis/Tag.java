package dev.keyway.ssis;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An XML element of a package that a test is writing. */
final class Tag {
  private final String name;
  private final Map<String, String> attributes = new LinkedHashMap<>();
  private final List<Tag> children = new ArrayList<>();
  private String text = "";

  Tag(String name, String... namesAndValues) {
    this.name = name;
    set(namesAndValues);
  }

  Tag set(String... namesAndValues) {
    for (int i = 0; i < namesAndValues.length; i += 2) {
      attributes.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return this;
  }

  String get(String attribute) {
    return attributes.get(attribute);
  }

  Tag text(String value) {
    text = value;
    return this;
  }

  /** Adds a child and returns it. */
  Tag add(String childName, String... namesAndValues) {
    Tag child = new Tag(childName, namesAndValues);
    children.add(child);
    return child;
  }

  /** The child of that name, which is added if there is none. */
  Tag child(String childName) {
    return children.stream()
        .filter(child -> child.name.equals(childName))
        .findFirst()
        .orElseGet(() -> add(childName));
  }

  /** Adds a child inside the wrapper that has its plural as name, and returns it. */
  Tag item(String childName, String... namesAndValues) {
    return child(childName + "s").add(childName, namesAndValues);
  }

  /** Sets properties of a data flow's element. */
  Tag with(String... namesAndValues) {
    Tag properties = child("properties");
    for (int i = 0; i < namesAndValues.length; i += 2) {
      String property = namesAndValues[i];
      properties.children.removeIf(old -> old.get("name").equals(property));
      properties.add("property", "name", property).text(namesAndValues[i + 1]);
    }
    return this;
  }

  @Override
  public String toString() {
    StringBuilder xml = new StringBuilder("<").append(name);
    attributes.forEach(
        (key, value) ->
            xml.append(' ').append(key).append("=\"").append(escaped(value)).append('"'));
    xml.append('>').append(escaped(text));
    children.forEach(xml::append);
    return xml.append("</").append(name).append('>').toString();
  }

  private static String escaped(String value) {
    return value
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace("\"", "&quot;")
        .replace("\n", "&#xA;");
  }

  List<Tag> children() {
    return children;
  }
}
