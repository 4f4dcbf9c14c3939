package dev.keyway.file.spi;

import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;

/** One kind of output file: workers stage its parts, and the launcher joins them. */
public interface OutputFormat {
  /** One step's rows in a file that several write. */
  record Section(OutputFormat format, List<Part> parts) {}

  Sink sink();

  /** Whether a file ends with its parts as they are, so that more can follow. */
  default boolean endsWithItsParts() {
    return false;
  }

  /**
   * Writes the whole file from the parts, in their order, into an empty file that it leaves open.
   */
  void assemble(List<Part> parts, FileChannel target) throws IOException;

  /**
   * What must stand between an existing file and more parts, if it {@link #endsWithItsParts}.
   * Refuses a file that these parts do not fit.
   */
  default byte[] continuation(String path) throws IOException {
    throw new UnsupportedOperationException("nothing can follow this format's parts");
  }

  /** Whether another step's rows can stand beside these in one file, as sheets do. */
  default boolean canShareFileWith(OutputFormat other) {
    return false;
  }

  /** As {@link #assemble}, for this format's rows and those that share its file. */
  default void assembleShared(List<Section> sections, FileChannel target) throws IOException {
    throw new UnsupportedOperationException("this format's files are not shared");
  }

  /** Whether it can append by writing a file anew, although that does not end with its parts. */
  default boolean growsByRewriting() {
    return false;
  }

  /** As {@link #assembleShared}, after all that an existing file holds. */
  default void assembleOnto(String path, List<Section> sections, FileChannel target)
      throws IOException {
    throw new UnsupportedOperationException("this format's files are not rewritten");
  }
}
