package dev.keyway.io.s3;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.beam.sdk.io.FileSystem;
import org.apache.beam.sdk.io.FileSystemUtils;
import org.apache.beam.sdk.io.fs.CreateOptions;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.apache.beam.sdk.io.fs.MoveOptions;

/** Beam's view of S3. Every pipeline creates one, so it refers to no class of AWS's SDK. */
final class S3FileSystem extends FileSystem<S3Path> {
  @Override
  protected String getScheme() {
    return S3Path.SCHEME;
  }

  @Override
  protected S3Path matchNewResource(String url, boolean isFolder) {
    return isFolder ? S3Path.parse(url).asFolder() : S3Path.parse(url);
  }

  @Override
  protected List<MatchResult> match(List<String> globs) throws IOException {
    List<MatchResult> results = new ArrayList<>();
    for (String glob : globs) {
      results.add(match(S3Path.parse(glob)));
    }
    return results;
  }

  /** As with local files, a key that exists stands for itself, such as {@code sales [old].csv}. */
  private static MatchResult match(S3Path glob) throws IOException {
    try {
      if (!glob.isDirectory() && !glob.key().contains("*")) {
        return MatchResult.create(MatchResult.Status.OK, List.of(S3Api.describe(glob)));
      }
    } catch (NoSuchFileException absent) {
      if (!glob.key().matches("(?s).*[?\\[].*")) {
        return MatchResult.create(MatchResult.Status.NOT_FOUND, absent);
      }
    }
    return MatchResult.create(MatchResult.Status.OK, expand(glob));
  }

  /** The folders before the first {@code *} or {@code ?} stand for themselves too. */
  private static List<MatchResult.Metadata> expand(S3Path glob) throws IOException {
    Matcher parts = Pattern.compile("(?s)((?:[^*?/]*/)*)(([^*?\\[]*).*)").matcher(glob.key());
    if (!parts.matches()) {
      throw new IllegalStateException("every key matches");
    }
    String folder = parts.group(1);
    String rest = parts.group(2);
    try {
      return S3Api.list(
          glob.withKey(folder + parts.group(3)),
          rest.contains("/") || rest.contains("**"),
          Pattern.compile(Pattern.quote(folder) + FileSystemUtils.wildcardToRegexp(rest))
              .asMatchPredicate());
    } catch (PatternSyntaxException e) {
      throw new IOException("it is neither an object nor a valid glob: " + e.getDescription(), e);
    }
  }

  @Override
  protected ReadableByteChannel open(S3Path path) {
    return new S3Reader(path);
  }

  @Override
  protected WritableByteChannel create(S3Path path, CreateOptions options) {
    return new S3Writer(path);
  }

  @Override
  protected void copy(List<S3Path> sources, List<S3Path> targets) throws IOException {
    for (int i = 0; i < sources.size(); i++) {
      S3Api.copy(sources.get(i), targets.get(i));
    }
  }

  @Override
  protected void rename(List<S3Path> sources, List<S3Path> targets, MoveOptions... options)
      throws IOException {
    if (options.length > 0) {
      // Beam then filters the files itself, and asks again.
      throw new UnsupportedOperationException("S3 has no options for renaming");
    }
    copy(sources, targets);
    delete(sources);
  }

  @Override
  protected void delete(Collection<S3Path> paths) throws IOException {
    S3Api.delete(paths);
  }
}
