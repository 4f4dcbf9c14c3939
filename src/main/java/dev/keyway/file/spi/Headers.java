package dev.keyway.file.spi;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns the cells of a header row into column names. */
public final class Headers {
  private static final Pattern PADDING =
      Pattern.compile("^[\\s\\p{Zs}\\uFEFF]+|(?<![\\s\\p{Zs}])[\\s\\p{Zs}]+$");

  private Headers() {}

  /** The names up to the last cell that has one. An unnamed column is called {@code column_N}. */
  public static List<String> names(List<String> cells, boolean trim) {
    List<String> names = new ArrayList<>();
    int named = 0;
    for (String cell : cells) {
      String name =
          Normalizer.normalize(
              trim ? PADDING.matcher(cell).replaceAll("") : cell, Normalizer.Form.NFC);
      names.add(name.isEmpty() ? "column_" + (names.size() + 1) : name);
      named = name.isEmpty() ? named : names.size();
    }
    return List.copyOf(names.subList(0, named));
  }

  /** Refuses to write two columns of one name to a format that finds columns by name. */
  public static Schema requireDistinct(Schema schema, String path) {
    Set<String> names = new HashSet<>();
    for (String name : schema.names()) {
      if (!names.add(name)) {
        throw KeywayException.invalid(
            "cannot write %s: two columns are named %s; rename one of them"
                .formatted(path, KeywayException.quote(name)));
      }
    }
    return schema;
  }

  /** One row that holds the columns' names. */
  public static Batch row(Schema schema) {
    return Batch.of(
        schema.names().stream().map(name -> Column.of(Type.TEXT, name)).toArray(Column[]::new));
  }

  /** Columns of text whose types nobody has declared. */
  public static Schema schema(List<String> names, TextFormat format) {
    return new Schema(
        names.stream().map(name -> new Field(name, Type.undeclared(format))).toList());
  }
}
