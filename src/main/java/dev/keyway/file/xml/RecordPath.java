package dev.keyway.file.xml;

import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which elements are records.
 *
 * @param names the last elements of their path, where {@code *} is any
 * @param isFromRoot whether the first of these is the root
 */
record RecordPath(List<String> names, boolean isFromRoot) implements Serializable {
  static final RecordPath CHILDREN_OF_ROOT = new RecordPath(List.of("*", "*"), true);

  static RecordPath parse(String path) {
    if (!path.matches("/{0,2}[^/@\\[\\]\\s]++(?:/[^/@\\[\\]\\s]++){0,99}/?")) {
      throw KeywayException.invalid(
          "records is %s; it must be the path of an element, such as /Orders/Order"
              .formatted(KeywayException.quote(path)));
    }
    return new RecordPath(
        Stream.of(path.split("/", -1))
            .filter(name -> !name.isEmpty())
            .map(name -> name.substring(name.indexOf(':') + 1))
            .toList(),
        path.startsWith("/") && !path.startsWith("//"));
  }

  boolean matches(XmlElement element) {
    XmlElement at = element;
    for (int i = names.size() - 1; i >= 0; i--) {
      if (at == null || !(names.get(i).equals(at.name()) || names.get(i).equals("*"))) {
        return false;
      }
      at = at.parent();
    }
    return !isFromRoot || at == null;
  }

  /** Whether a document with only these paths has no records because their place is empty. */
  boolean endsAtEmptyElement(Collection<String> paths) {
    if (!isFromRoot || equals(CHILDREN_OF_ROOT)) {
      return paths.size() == 1;
    }
    for (int depth = names.size() - 1; depth > 0; depth--) {
      String outer = "/" + String.join("/", names.subList(0, depth));
      if (paths.contains(outer)) {
        return paths.stream().noneMatch(path -> path.startsWith(outer + "/"));
      }
    }
    return false;
  }
}
