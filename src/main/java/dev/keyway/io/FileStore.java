package dev.keyway.io;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.List;

/** A kind of place that holds files. {@link Storage} picks one by path, and documents each call. */
interface FileStore {
  ReadableByteChannel open(String path) throws IOException;

  WritableByteChannel create(String path) throws IOException;

  FileVersion version(String path) throws IOException;

  List<String> match(String glob) throws IOException;

  List<String> list(String folder) throws IOException;

  void delete(String path) throws IOException;

  void deleteFolder(String folder) throws IOException;
}
