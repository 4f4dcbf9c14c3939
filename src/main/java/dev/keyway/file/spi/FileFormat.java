package dev.keyway.file.spi;

import dev.keyway.data.Schema;
import dev.keyway.io.Source;
import java.io.IOException;
import java.util.List;

/**
 * A format of file, with the settings that it takes. To add one, implement this and list it in
 * {@code Formats}. Its libraries must load only when a file is opened.
 */
public interface FileFormat {
  /** What a message calls it, such as "a workbook". */
  String description();

  /**
   * Whether it is the format of a file that is read.
   *
   * @param ending the name's ending in lower case, without its dot and any {@code .gz}
   */
  boolean reads(String ending, FileSettings settings);

  /** Whether it is the format of a file that is written. */
  default boolean writes(String ending, FileSettings settings) {
    return false;
  }

  List<FileOption<?>> readOptions();

  default List<FileOption<?>> writeOptions() {
    return List.of();
  }

  /** Whether its files are text, which can be gzipped. */
  default boolean isText() {
    return true;
  }

  /** Whether a record may leave columns out, so that the files of a glob need not have the same. */
  default boolean hasOptionalColumns() {
    return false;
  }

  /** One file's rows, with the types that it stores them in. */
  Source open(String path, FileSettings settings) throws IOException;

  /** What writes a file for which {@link #writes} holds. Checks the settings; touches no file. */
  default OutputFormat output(FileSettings settings, Schema schema) {
    throw new UnsupportedOperationException(description() + " is not written");
  }
}
