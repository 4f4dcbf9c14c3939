package dev.keyway.file.xml;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.file.text.RecordReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the records of a document hold: their attributes and texts, and where they stand. */
final class XmlSurvey {
  private static final int SAMPLED_RECORDS = 1000;

  private final XmlDocument document;

  /** Each place at which a record has an attribute or an innermost element, and if it has text. */
  private final Map<FieldPath, Boolean> places = new LinkedHashMap<>();

  private long records;
  private long recordBytes;
  private long lastLine;
  private boolean sharesLines;
  private boolean isWhole;
  private String recordName = "";

  /**
   * Reads to the end if no field is given, and otherwise until each has been met.
   *
   * @param isStrict whether to refuse paths that lead nowhere and look like mistakes
   */
  XmlSurvey(XmlDocument document, Collection<FieldPath> given, boolean isStrict)
      throws IOException {
    this.document = document;
    Set<FieldPath> unmet = new LinkedHashSet<>(isStrict ? given : List.of());
    try (XmlRecords reader = new XmlRecords(document)) {
      while (!isWhole && (given.isEmpty() || records < SAMPLED_RECORDS || !unmet.isEmpty())) {
        XmlElement record = reader.next();
        isWhole = record == null;
        if (record != null) {
          note(record);
          unmet.removeIf(field -> !field.values(record).isEmpty());
        }
      }
      if (records == 0 && isStrict && !document.records().endsAtEmptyElement(reader.paths())) {
        String wanted =
            (document.records().isFromRoot() ? "/" : "")
                + String.join("/", document.records().names());
        throw KeywayException.invalid(
            "no element %s in %s. %s Correct records, or set missing_columns: keep if it may have none"
                .formatted(
                    KeywayException.quote(wanted),
                    document.path(),
                    Names.suggest(wanted, reader.paths())));
      }
    }
    unmet.forEach(field -> checkIsNoMisspelling(field, given));
  }

  private void note(XmlElement record) {
    if (records > 0
        && !record.name().equals(recordName)
        && document.records().equals(RecordPath.CHILDREN_OF_ROOT)) {
      throw KeywayException.invalid(
          "%s, line %s: its root holds both %s and %s; set records to the path of the element that is a row, such as %s"
              .formatted(
                  document.path(),
                  record.line(),
                  KeywayException.quote(recordName),
                  KeywayException.quote(record.name()),
                  KeywayException.printable(record.path())));
    }
    recordName = record.name();
    records++;
    recordBytes += record.bytes();
    sharesLines |= record.line() == lastLine;
    lastLine = record.line();
    notePlaces(record, List.of());
  }

  private void notePlaces(XmlElement element, List<FieldPath.Child> down) {
    List<String> attributes = element.attributeNames();
    attributes.forEach(name -> places.put(new FieldPath(0, down, name), true));
    boolean isBare = !down.isEmpty() && element.children().isEmpty() && attributes.isEmpty();
    if (isBare || element.hasText()) {
      places.merge(new FieldPath(0, down, null), element.hasText(), Boolean::logicalOr);
    }
    if (places.size() > RecordReader.MOST_FIELDS) {
      throw KeywayException.failed(
          "%s, line %s: the records have more than the limit of %s different fields"
              .formatted(document.path(), lastLine, RecordReader.MOST_FIELDS));
    }
    for (XmlElement child : element.children()) {
      List<FieldPath.Child> further = new ArrayList<>(down);
      further.add(new FieldPath.Child(child.name()));
      notePlaces(child, further);
    }
  }

  /** A field that no record has may be optional, unless the records have one spelled like it. */
  private void checkIsNoMisspelling(FieldPath field, Collection<FieldPath> given) {
    List<String> unused =
        places.keySet().stream()
            .filter(path -> !given.contains(path))
            .map(FieldPath::toString)
            .toList();
    String plain = field.toString().replaceAll("\\[.*?]", "");
    String suggestion = Names.suggest(plain, unused);
    if (!unused.contains(plain) && suggestion.endsWith("?")) {
      throw KeywayException.invalid(
          "no record of %s has %s. %s If it may be absent, set missing_columns: keep"
              .formatted(document.path(), KeywayException.quote(field.toString()), suggestion));
    }
  }

  /** Every place, under a name such as {@code id} or {@code Address_City}, or else its path. */
  Map<String, FieldPath> columns() {
    Set<List<FieldPath.Child>> parents = new HashSet<>();
    for (FieldPath field : places.keySet()) {
      for (int depth = 1; depth < field.down().size(); depth++) {
        parents.add(field.down().subList(0, depth));
      }
    }
    Map<String, FieldPath> columns = new LinkedHashMap<>();
    places.forEach(
        (field, hasText) -> {
          // An element that is empty in one record and has children in another is no column.
          if (hasText || !parents.contains(field.down())) {
            String path = field.toString();
            String name = path.equals(".") ? recordName : path.replace("@", "").replace('/', '_');
            columns.put(columns.containsKey(name) ? "./" + path : name, field);
          }
        });
    return columns;
  }

  /** Whether each record so far began on a line of its own. */
  boolean isByLine() {
    return !sharesLines;
  }

  /** How many records there are; or, if not all were read, more than there are likely to be. */
  long rows() {
    // A record takes up to about ten times as much in memory as in the file.
    return isWhole ? records : document.file().textSize() / Math.max(8, recordBytes / records / 10);
  }
}
