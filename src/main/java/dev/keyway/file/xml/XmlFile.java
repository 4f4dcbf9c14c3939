package dev.keyway.file.xml;

import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.spi.NullValues;
import dev.keyway.file.text.TextFile;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * One XML document, whose columns are all undeclared text. It is one split. Without {@code fields},
 * opening it reads it once through, so its columns are all that any record has.
 */
final class XmlFile implements Source {
  private final XmlDocument document;
  private final XmlSurvey survey;
  private final List<FieldPath> fields;
  private final Schema schema;
  private final FileSettings settings;

  XmlFile(String path, FileSettings settings) throws IOException {
    TextFile file = TextFile.open(path, settings.get(FileOptions.ENCODING));
    Map<String, FieldPath> given = settings.get(XmlFormat.FIELDS);
    this.settings = settings;
    document =
        new XmlDocument(
            file,
            settings.has(FileOptions.ENCODING) || file.start() > 0,
            settings
                .find(FileOptions.RECORDS)
                .map(RecordPath::parse)
                .orElse(RecordPath.CHILDREN_OF_ROOT),
            given.values().stream().filter(FieldPath::isBeside).toList());
    survey = new XmlSurvey(document, given.values(), !FileOptions.keepsMissingColumns(settings));
    Map<String, FieldPath> columns =
        new LinkedHashMap<>(given.isEmpty() ? survey.columns() : given);
    if (columns.isEmpty()) {
      new TreeSet<>(settings.get(FileOptions.TYPES).keySet())
          .forEach(name -> columns.put(name, new FieldPath(0, List.of(), name)));
    }
    fields = List.copyOf(columns.values());
    schema = Headers.schema(List.copyOf(columns.keySet()), settings.format());
  }

  @Override
  public String name() {
    return document.path();
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Size estimate(int[] columns) {
    long rows = survey.rows();
    return new Size(rows, document.file().textSize() + rows * 8 * (columns.length + 1));
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    return List.of(
        new XmlSplit(
            document,
            schema.select(columns),
            Arrays.stream(columns).mapToObj(fields::get).toList(),
            settings.get(FileOptions.TRIM),
            NullValues.named(settings),
            survey.isByLine()));
  }
}
