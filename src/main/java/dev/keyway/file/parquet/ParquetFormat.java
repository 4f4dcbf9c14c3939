package dev.keyway.file.parquet;

import dev.keyway.data.Schema;
import dev.keyway.file.spi.ChosenColumns;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.Headers;
import dev.keyway.file.spi.OutputFormat;
import dev.keyway.io.Source;
import java.io.IOException;
import java.util.List;

/** Parquet files, which store their columns' types. */
public final class ParquetFormat implements FileFormat {
  @Override
  public String description() {
    return "Parquet";
  }

  @Override
  public boolean reads(String ending, FileSettings settings) {
    return ending.equals("parquet");
  }

  @Override
  public boolean writes(String ending, FileSettings settings) {
    return reads(ending, settings);
  }

  @Override
  public List<FileOption<?>> readOptions() {
    return List.of(FileOptions.COLUMNS);
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public Source open(String path, FileSettings settings) throws IOException {
    return ChosenColumns.of(ParquetFile.open(path), settings.get(FileOptions.COLUMNS));
  }

  @Override
  public OutputFormat output(FileSettings settings, Schema schema) {
    return ParquetOutput.of(Headers.requireDistinct(schema, settings.path()));
  }
}
