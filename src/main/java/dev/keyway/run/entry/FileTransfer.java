package dev.keyway.run.entry;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Moves or copies files. Every destination is checked before the first file goes, and each file
 * arrives whole or not at all.
 *
 * @param endsWithSlash whether {@code to} was written as a folder
 */
record FileTransfer(
    boolean moves, String glob, String to, boolean endsWithSlash, boolean overwrites)
    implements Action {
  @Override
  public String describe() {
    return (moves ? "move " : "copy ") + Storage.shorten(glob) + " to " + Storage.shorten(to);
  }

  @Override
  public String run(Consumer<String> output) throws IOException {
    List<String> files = match(glob);
    if (files.isEmpty() && !Storage.isGlob(glob)) {
      throw KeywayException.failed("there is no file " + Storage.shorten(glob));
    }
    Map<String, String> sources = new LinkedHashMap<>();
    for (String source : files) {
      String target = namesFile() ? to : Storage.resolve(to, Storage.name(source));
      if (!isSameFile(source, target)) {
        check(source, target, sources.put(target, source));
      }
    }
    for (Map.Entry<String, String> file : sources.entrySet()) {
      if (moves) {
        Storage.move(file.getValue(), file.getKey());
      } else {
        Storage.copy(file.getValue(), file.getKey());
      }
    }
    return count(sources.size());
  }

  static List<String> match(String glob) throws IOException {
    if (isFolder(glob)) {
      throw KeywayException.invalid(
          "%1$s is a folder; for its files, write %1$s/*".formatted(Storage.shorten(glob)));
    }
    return Storage.match(glob);
  }

  private static boolean isFolder(String path) {
    return Storage.isLocal(path) && new File(path).isDirectory();
  }

  /** One file may get a new name, which its ending tells from a folder's. */
  private boolean namesFile() {
    return !Storage.isGlob(glob)
        && !endsWithSlash
        && Storage.name(to).matches(".+\\.\\p{Alpha}\\w*")
        && !isFolder(to);
  }

  private static boolean isSameFile(String source, String target) throws IOException {
    boolean areLocal = Storage.isLocal(source) && Storage.isLocal(target) && Storage.exists(target);
    return areLocal ? Files.isSameFile(Path.of(source), Path.of(target)) : source.equals(target);
  }

  private void check(String source, String target, @Nullable String rival) throws IOException {
    if (rival != null) {
      throw KeywayException.failed(
          "%s and %s would both become %s; give each an entry of its own"
              .formatted(Storage.shorten(rival), Storage.shorten(source), Storage.shorten(target)));
    }
    if (!overwrites && Storage.exists(target) && !holdTheSame(source, target)) {
      throw KeywayException.failed(
          "%s exists, and differs from %s; remove it, or set overwrite: true"
              .formatted(Storage.shorten(target), Storage.shorten(source)));
    }
  }

  private static boolean holdTheSame(String one, String other) throws IOException {
    try (InputStream first = Storage.open(one);
        InputStream second = Storage.open(other)) {
      return IOUtils.contentEquals(first, second);
    }
  }

  static String count(int files) {
    return files + (files == 1 ? " file" : " files");
  }

  @Override
  public List<String> takes() {
    return List.of(glob);
  }
}
