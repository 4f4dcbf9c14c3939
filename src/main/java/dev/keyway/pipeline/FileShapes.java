package dev.keyway.pipeline;

import dev.keyway.file.Formats;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.pipeline.yaml.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The settings of files, which their formats declare, as parts of a pipeline file. */
public final class FileShapes {
  /** The settings of a file that is read. */
  public static final Shape.Keys SOURCE =
      keys(
          "A path or a glob: delimited or fixed-width text, a workbook, Parquet, JSON or XML.",
          Formats.readOptions());

  /** The settings of a file that is written, but for {@code mode}, which a table has too. */
  public static final Shape.Keys TARGET =
      keys(
          "A .csv, .tsv, .jsonl, .parquet or .xlsx file, published atomically.",
          Formats.writeOptions().stream()
              .filter(option -> !option.equals(FileOptions.MODE))
              .toList());

  private FileShapes() {}

  private static Shape.Keys keys(String file, List<FileOption<?>> options) {
    List<Shape.Key> keys = new ArrayList<>(List.of(new Shape.Key("file", Shape.TEXT, file)));
    options.forEach(
        option -> keys.add(new Shape.Key(option.name(), shape(option), option.description())));
    return new Shape.Keys(keys);
  }

  private static Shape shape(FileOption<?> option) {
    return switch (option.form()) {
      case TEXT -> new Shape.Scalar(option.choices(), false);
      case NUMBER -> Shape.NUMBER;
      case FLAG -> Shape.FLAG;
      case LIST, WORDS -> new Shape.ListOf(Shape.TEXT);
      case MAP -> new Shape.MapOf(Shape.TEXT);
    };
  }

  /** The file that a {@code read} step or a reference describes. */
  public static FileSettings source(ConfigNode source, Scope scope) {
    return read(source, scope, Formats.readOptions());
  }

  /** The file that a {@code write} step describes. */
  public static FileSettings target(ConfigNode write, Scope scope) {
    write.allowOnly(
        Stream.concat(TARGET.names().stream(), Stream.of(FileOptions.MODE.name())).toList(),
        "a file");
    return read(write, scope, Formats.writeOptions());
  }

  private static FileSettings read(ConfigNode parent, Scope scope, List<FileOption<?>> options) {
    FileSettings settings = FileSettings.of(scope.path(parent.get("file")));
    for (FileOption<?> option : options) {
      ConfigNode node = parent.map().get(option.name());
      if (node != null && (!node.isNull() || option.form() == FileOption.Form.WORDS)) {
        List<String> written = written(option, node, scope);
        FileSettings before = settings;
        settings = node.locate(() -> before.withWritten(option, written));
      }
    }
    return settings;
  }

  private static List<String> written(FileOption<?> option, ConfigNode node, Scope scope) {
    List<String> texts = new ArrayList<>();
    if (option.form() == FileOption.Form.MAP) {
      for (ConfigNode entry : node.map().values()) {
        List<String> pair = List.of(entry.key(), scope.text(entry));
        // Alone first, so that a mistake is reported on its own line.
        entry.locate(() -> option.parse(pair));
        texts.addAll(pair);
      }
      return texts;
    }
    for (ConfigNode item : node.isNull() ? List.of(node) : node.list()) {
      boolean isWord = item.isNull() && option.form() == FileOption.Form.WORDS;
      texts.addAll(isWord ? List.of("NULL", "null") : List.of(scope.text(item)));
    }
    return texts;
  }
}
