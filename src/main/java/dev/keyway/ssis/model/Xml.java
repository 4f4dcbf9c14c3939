package dev.keyway.ssis.model;

import dev.keyway.data.KeywayException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * An element of an SSIS file, without namespaces. It hides the two ways in which the formats
 * differ: a setting is an attribute or a property element, and a list has a wrapper or none.
 */
public final class Xml {
  private static final int LARGEST_MEGABYTES = 64;
  private static final int DEEPEST = 200;

  private static final Pattern ESCAPE = Pattern.compile("_x([0-9A-Fa-f]{4})_");

  private final String tag;
  private final Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Xml> children = new ArrayList<>();
  private final StringBuilder text = new StringBuilder();

  private Xml(String tag) {
    this.tag = tag;
  }

  /** Reads a file's root element. A DOCTYPE is refused, so no entity is ever resolved. */
  public static Xml read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      if (Files.size(file) > LARGEST_MEGABYTES * 1024L * 1024) {
        throw KeywayException.invalid("It is larger than " + LARGEST_MEGABYTES + " MB.");
      }
      SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
      factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      Builder builder = new Builder();
      factory.newSAXParser().parse(in, builder);
      return builder.document.children.get(0);
    } catch (NoSuchFileException e) {
      throw KeywayException.invalid("There is no such file.", e);
    } catch (SAXParseException e) {
      throw KeywayException.invalid(
          String.valueOf(e.getMessage()).contains("DOCTYPE")
              ? "It has a DOCTYPE, which SSIS never writes and the import does not read."
              : "It is damaged: the XML is not well formed at line " + e.getLineNumber() + ".",
          e);
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw KeywayException.invalid("It cannot be read: " + e.getMessage(), e);
    }
  }

  public String tag() {
    return tag;
  }

  public String text() {
    return text.toString();
  }

  Set<String> settingNames() {
    return settings.keySet();
  }

  public boolean has(String setting) {
    return settings.containsKey(setting);
  }

  /** The attribute or property of that name, in any case; empty if there is none. */
  public String get(String setting) {
    return settings.getOrDefault(setting, "");
  }

  /** The first of these settings that is not empty. */
  public String either(String... names) {
    for (String name : names) {
      if (!get(name).isEmpty()) {
        return get(name);
      }
    }
    return "";
  }

  public boolean flag(String setting) {
    return isTrue(get(setting));
  }

  public static boolean isTrue(String value) {
    return value.equalsIgnoreCase("true") || value.equals("-1") || value.equals("1");
  }

  /** A whole-number setting; 0 if it is absent, as SSIS leaves zeros out. */
  public int number(String setting) {
    String value = get(setting).strip();
    try {
      return value.isEmpty() ? 0 : Integer.parseInt(value);
    } catch (NumberFormatException e) {
      throw new Unsupported("its " + setting + " is not a number");
    }
  }

  /** The items of a property that is an array. */
  public List<String> array(String setting) {
    return all("properties").stream()
        .flatMap(properties -> properties.all("property").stream())
        .filter(property -> property.get("name").equals(setting))
        .flatMap(property -> property.all("arrayElement").stream())
        .map(Xml::text)
        .toList();
  }

  /** The text with each code such as {@code _x002C_} turned into its character. */
  public static String unescaped(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
  }

  /** The children with this tag, whether or not they are wrapped in its plural. */
  public List<Xml> all(String childTag) {
    List<Xml> found = new ArrayList<>();
    for (Xml child : children) {
      if (child.tag.equals(childTag)) {
        found.add(child);
      } else if (child.tag.equals(childTag + "s")) {
        found.addAll(child.all(childTag));
      }
    }
    return found;
  }

  /** The elements with this tag at any depth below this one, in the file's order. */
  public Stream<Xml> descendants(String descendantTag) {
    List<Xml> found = new ArrayList<>();
    gather(descendantTag, found);
    return found.stream();
  }

  private void gather(String descendantTag, List<Xml> found) {
    for (Xml child : children) {
      if (child.tag.equals(descendantTag)) {
        found.add(child);
      }
      child.gather(descendantTag, found);
    }
  }

  /** The first of those. */
  public Optional<Xml> find(String descendantTag) {
    return descendants(descendantTag).findFirst();
  }

  /** What a task, a connection manager or an enumerator keeps in its own ObjectData. */
  public Xml data() {
    return all("ObjectData").stream()
        .flatMap(data -> data.children.stream())
        .findFirst()
        .orElseGet(() -> new Xml(""));
  }

  /** The expressions that replace this object's properties at run time, by property. */
  public Map<String, String> propertyExpressions() {
    Map<String, String> expressions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Xml expression : all("PropertyExpression")) {
      if (!expression.text().isBlank()) {
        expressions.put(expression.get("Name"), expression.text());
      }
    }
    // These only label an object, or say when the designer's checks are made.
    expressions.keySet().removeIf(property -> property.matches("Name|Description|DelayValidation"));
    return expressions;
  }

  private static final class Builder extends DefaultHandler {
    private final Xml document = new Xml("");
    private final Deque<Xml> open = new ArrayDeque<>(List.of(document));

    @Override
    public void startElement(String uri, String localName, String name, Attributes attributes)
        throws SAXException {
      if (open.size() > DEEPEST) {
        throw new SAXException("its elements nest more than " + DEEPEST + " deep.");
      }
      Xml element = new Xml(withoutPrefix(name));
      for (int i = 0; i < attributes.getLength(); i++) {
        if (!attributes.getQName(i).startsWith("xmlns")) {
          element.settings.put(withoutPrefix(attributes.getQName(i)), attributes.getValue(i));
        }
      }
      open.getFirst().children.add(element);
      open.push(element);
    }

    @Override
    public void characters(char[] characters, int start, int length) {
      open.getFirst().text.append(characters, start, length);
    }

    @Override
    public void endElement(String uri, String localName, String name) {
      Xml element = open.pop();
      for (Xml child : element.children) {
        boolean wrapper = child.tag.equalsIgnoreCase("properties");
        for (Xml property : wrapper ? child.children : List.of(child)) {
          if (property.tag.equalsIgnoreCase("property")) {
            boolean escaped = property.get("state").equals("escaped");
            element.settings.putIfAbsent(
                property.get("name"), escaped ? unescaped(property.text()) : property.text());
          }
        }
      }
    }

    private static String withoutPrefix(String name) {
      return name.substring(name.indexOf(':') + 1);
    }
  }

  /** Whether a setting or a text, here or at any depth below, has a match. */
  public boolean mentions(Pattern pattern) {
    return pattern.matcher(text).find()
        || settings.values().stream().anyMatch(pattern.asPredicate())
        || children.stream().anyMatch(child -> child.mentions(pattern));
  }
}
