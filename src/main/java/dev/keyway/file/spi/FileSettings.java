package dev.keyway.file.spi;

import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file.
 *
 * @param path a path or a glob
 * @param delimiter null to let the header decide
 * @param quote 0 for a file in which nothing is quoted
 * @param encoding a name or a Windows code page
 * @param headerRow the line or row of the header, from 1; 0 for the first that is not empty
 * @param columns the names for a file that has no header, or none; for Parquet, the columns to read
 * @param fileColumn a column to add, which holds the file's name
 */
public record FileSettings(
    String path,
    @Nullable Character delimiter,
    char quote,
    String encoding,
    int headerRow,
    List<String> columns,
    Map<String, Type> types,
    TextFormat format,
    boolean trim,
    @Nullable String fileColumn,
    @Nullable String sheet)
    implements Serializable {

  /** The defaults, with some columns' types. */
  public static FileSettings of(String path, Map<String, Type> types) {
    return new FileSettings(
        path,
        null,
        '"',
        "UTF-8",
        0,
        List.of(),
        Map.copyOf(types),
        TextFormat.STANDARD,
        true,
        null,
        null);
  }
}
