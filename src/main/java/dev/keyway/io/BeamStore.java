package dev.keyway.io;

import dev.keyway.data.KeywayException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.apache.beam.sdk.io.fs.MoveOptions.StandardMoveOptions;
import org.apache.beam.sdk.io.fs.ResourceId;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.util.MimeTypes;

/** The files that URLs name, through the Beam file system of each one's scheme. */
final class BeamStore implements FileStore {
  private static final BeamStore INSTANCE = new BeamStore();

  private BeamStore() {
    // A pipeline registers its file systems itself, but planning reads files before there is one.
    FileSystems.registerFileSystemsOnce(PipelineOptionsFactory.create());
  }

  /** The store of a URL. Refuses a scheme that no jar provides. */
  static BeamStore of(String url) {
    String scheme = url.substring(0, url.indexOf(':'));
    try {
      FileSystems.matchNewResource(url, true);
      return INSTANCE;
    } catch (IllegalArgumentException e) {
      throw KeywayException.invalid(
          String.valueOf(e.getMessage()).startsWith("No filesystem found")
              ? "cannot use %s: no file system is installed for %s://; add the jars of a Beam file system for it to the drivers folder, or to the class path"
                  .formatted(url, scheme)
              : "cannot use " + url + ": " + e.getMessage(),
          e);
    }
  }

  private static ResourceId file(String url) throws IOException {
    if (url.endsWith("/")) {
      throw new IOException("it is a folder");
    }
    return FileSystems.matchNewResource(url, false);
  }

  @Override
  public ReadableByteChannel open(String url) throws IOException {
    return FileSystems.open(file(url));
  }

  @Override
  public WritableByteChannel create(String url) throws IOException {
    return FileSystems.create(file(url), MimeTypes.BINARY);
  }

  /** Starts to write a file that appears only once it is whole. */
  Upload upload(String url) throws IOException {
    ResourceId target = file(url);
    return target instanceof Upload.Target direct
        ? direct.startUpload()
        : new RenamedUpload(target);
  }

  @Override
  public FileVersion version(String url) throws IOException {
    MatchResult.Metadata file =
        find(url).stream().findFirst().orElseThrow(() -> new NoSuchFileException(url));
    return new FileVersion(
        file.sizeBytes(), file.lastModifiedMillis(), Objects.toString(file.checksum(), ""));
  }

  @Override
  public List<String> match(String glob) throws IOException {
    return files(glob)
        .map(ResourceId::toString)
        .filter(url -> !Drafts.isDraft(url))
        .sorted()
        .toList();
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return files(Storage.resolve(folder, "*")).map(ResourceId::toString).sorted().toList();
  }

  @Override
  public void delete(String url) throws IOException {
    FileSystems.delete(List.of(file(url)));
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    FileSystems.delete(files(Storage.resolve(folder, "**")).toList());
  }

  private static Stream<ResourceId> files(String glob) throws IOException {
    return find(glob).stream()
        .map(MatchResult.Metadata::resourceId)
        .filter(id -> !id.isDirectory());
  }

  private static List<MatchResult.Metadata> find(String glob) throws IOException {
    try {
      return FileSystems.match(glob, EmptyMatchTreatment.ALLOW).metadata();
    } catch (FileNotFoundException absent) {
      return List.of();
    }
  }

  /** Beam's usual way to publish on any file system: write under a hidden name, then rename. */
  static final class RenamedUpload implements Upload {
    private final ResourceId target;
    private final ResourceId draft;
    private final WritableByteChannel channel;

    RenamedUpload(ResourceId target) throws IOException {
      this.target = target;
      draft = file(target.getCurrentDirectory() + Drafts.newName());
      channel = FileSystems.create(draft, MimeTypes.BINARY);
    }

    @Override
    public WritableByteChannel channel() {
      return channel;
    }

    @Override
    public void finish() throws IOException {
      channel.close();
    }

    @Override
    public void publish() throws IOException {
      FileSystems.rename(List.of(draft), List.of(target));
    }

    @Override
    public void abort() throws IOException {
      if (channel.isOpen()) {
        channel.close();
      }
      FileSystems.delete(List.of(draft), StandardMoveOptions.IGNORE_MISSING_FILES);
    }
  }
}
