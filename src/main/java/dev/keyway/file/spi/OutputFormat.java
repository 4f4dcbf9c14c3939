package dev.keyway.file.spi;

import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;

/** One kind of output file: workers stage its parts, and the launcher joins them. */
public interface OutputFormat {
  Sink sink();

  /** Whether a file ends with its parts as they are, so that more can follow. */
  default boolean endsWithItsParts() {
    return false;
  }

  /**
   * Writes the whole file from the parts, in their order, into an empty file that it leaves open.
   */
  void assemble(List<Part> parts, FileChannel target) throws IOException;
}
