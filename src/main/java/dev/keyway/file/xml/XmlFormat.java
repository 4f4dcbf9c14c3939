package dev.keyway.file.xml;

import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** XML in which one element repeats, once for each row. */
public final class XmlFormat implements FileFormat {
  static final FileOption<Map<String, FieldPath>> FIELDS =
      FileOption.map(
          "fields",
          "{column: path} from each XML record, such as @id, Address/City or ../@no.",
          FieldPath::parse);

  @Override
  public String description() {
    return "XML";
  }

  @Override
  public boolean reads(String ending, FileSettings settings) {
    return ending.equals("xml") || settings.has(FIELDS);
  }

  @Override
  public List<FileOption<?>> readOptions() {
    return List.of(
        FileOptions.RECORDS,
        FIELDS,
        FileOptions.ENCODING,
        FileOptions.TRIM,
        FileOptions.NULL_VALUES,
        FileOptions.DECIMAL_SEPARATOR,
        FileOptions.DATE_FORMAT,
        FileOptions.FIRST_YEAR);
  }

  @Override
  public boolean hasOptionalColumns() {
    return true;
  }

  @Override
  public Source open(String path, FileSettings settings) throws IOException {
    return new XmlFile(path, settings);
  }
}
