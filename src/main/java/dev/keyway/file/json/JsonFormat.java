package dev.keyway.file.json;

import dev.keyway.data.Schema;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Source;
import java.io.IOException;
import java.util.List;

/** JSON Lines, and the arrays of objects in JSON documents. */
public final class JsonFormat implements FileFormat {
  @Override
  public String description() {
    return "JSON";
  }

  @Override
  public boolean reads(String ending, FileSettings settings) {
    return ending.equals("json") || writes(ending, settings);
  }

  @Override
  public boolean writes(String ending, FileSettings settings) {
    return ending.equals("jsonl") || ending.equals("ndjson");
  }

  @Override
  public List<FileOption<?>> readOptions() {
    return List.of(
        FileOptions.RECORDS,
        FileOptions.NULL_VALUES,
        FileOptions.ENCODING,
        FileOptions.DECIMAL_SEPARATOR,
        FileOptions.DATE_FORMAT,
        FileOptions.FIRST_YEAR);
  }

  @Override
  public List<FileOption<?>> writeOptions() {
    return List.of(FileOptions.ENCODING);
  }

  @Override
  public boolean hasOptionalColumns() {
    return true;
  }

  @Override
  public Source open(String path, FileSettings settings) throws IOException {
    return new JsonLinesFile(path, settings);
  }

  @Override
  public OutputFormat output(FileSettings settings, Schema schema) {
    return new JsonLinesOutput(settings, Headers.requireDistinct(schema, settings.path()));
  }
}
