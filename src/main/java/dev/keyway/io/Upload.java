package dev.keyway.io;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;

/**
 * Writes a remote file in two phases, so that whatever can fail is done before anything is visible.
 * Write to the channel, {@link #finish}, then {@link #publish}; or {@link #abort} at any point.
 */
public interface Upload {
  /** A Beam resource whose file system can do that under the file's own name. */
  interface Target {
    Upload startUpload() throws IOException;
  }

  /** Takes the file's bytes. Do not close it. */
  WritableByteChannel channel();

  /** Sends the last bytes. Readers still see the old file, or none. */
  void finish() throws IOException;

  /** Makes the whole file visible at once. */
  void publish() throws IOException;

  /** Removes what was sent. */
  void abort() throws IOException;
}
