package dev.keyway.file;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.ZipStore;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;

/** Picks the files to read from zip archives. */
final class Archives {
  static final FileOption<String> ENTRY =
      FileOption.text("entry", "A glob for the files to read from a .zip that holds several.");

  private Archives() {}

  /** The files that a path stands for: itself, or those in it if it is an archive. */
  static List<String> files(String path, FileSettings settings) throws IOException {
    String glob = settings.find(ENTRY).orElse(null);
    if (!ZipStore.isArchive(path)) {
      if (glob != null) {
        throw KeywayException.invalid(
            "entry does not apply to " + path + ", which is no .zip; remove it");
      }
      return List.of(path);
    }
    List<String> names = ZipStore.names(path);
    List<String> chosen = glob == null ? names : names.stream().filter(matcher(glob)).toList();
    if (glob == null && names.size() != 1) {
      throw KeywayException.invalid(
          "%s holds %s files; set entry to a name or a glob. %s"
              .formatted(path, names.size(), Names.suggest("", names)));
    }
    if (chosen.isEmpty()) {
      throw KeywayException.invalid(
          "no file in %s matches %s. %s"
              .formatted(path, KeywayException.quote(glob), Names.suggest("" + glob, names)));
    }
    return chosen.stream().map(name -> ZipStore.path(path, name)).toList();
  }

  /** A glob without a folder finds a name in any folder. */
  private static Predicate<String> matcher(String glob) {
    PathMatcher matcher;
    try {
      matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
    } catch (PatternSyntaxException e) {
      throw KeywayException.invalid("entry is not a valid glob: " + e.getDescription(), e);
    }
    return name -> {
      String part = glob.contains("/") ? name : name.substring(name.lastIndexOf('/') + 1);
      try {
        return part.equals(glob) || matcher.matches(Path.of(part));
      } catch (InvalidPathException notOnThisSystem) {
        throw KeywayException.invalid(
            "entry cannot be matched against "
                + KeywayException.quote(name)
                + "; unpack the archive first",
            notOnThisSystem);
      }
    };
  }
}
