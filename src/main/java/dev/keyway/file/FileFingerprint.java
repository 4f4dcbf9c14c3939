package dev.keyway.file;

import dev.keyway.file.delimited.DelimitedFormat;
import dev.keyway.file.excel.ExcelFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Storage;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The text that tells a reference's cache which settings of a file it was made from. */
public final class FileFingerprint {
  /** Version 1 of the cache lists these by position, and with their defaults. */
  private static final List<FileOption<?>> POSITIONAL =
      List.of(
          DelimitedFormat.DELIMITER,
          DelimitedFormat.QUOTE,
          FileOptions.ENCODING,
          FileOptions.HEADER_ROW,
          FileOptions.COLUMNS,
          FileOptions.TYPES,
          FileOptions.DECIMAL_SEPARATOR,
          FileOptions.DATE_FORMAT,
          FileOptions.TRIM,
          FileOptions.FILE_COLUMN,
          ExcelFormat.SHEET);

  private FileFingerprint() {}

  /** Every other setting counts by its name, and only if it is given. */
  public static String of(FileSettings file) {
    List<@Nullable Object> parts = new ArrayList<>();
    parts.add(
        Storage.isLocal(file.path())
            ? new File(file.path()).toURI().normalize().toString()
            : file.path());
    Map<String, Object> named = new TreeMap<>(file.given());
    named.put(FileOptions.TYPES.name(), new TreeMap<>(file.get(FileOptions.TYPES)));
    named.put(FileOptions.DECIMAL_SEPARATOR.name(), file.format().decimalSeparator());
    for (FileOption<?> option : POSITIONAL) {
      Object value = named.remove(option.name());
      parts.add(value == null ? option.defaultValue() : value);
    }
    // A list's size tells [] from [""].
    named.forEach(
        (name, value) ->
            parts.add(name + "=" + value + (value instanceof List<?> list ? list.size() : "")));
    return parts.toString();
  }
}
