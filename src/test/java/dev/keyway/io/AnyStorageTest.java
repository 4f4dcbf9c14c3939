package dev.keyway.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.testing.Minio;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a local folder and a bucket both promise. */
@ParameterizedClass
@ValueSource(strings = {"local", "s3"})
class AnyStorageTest {
  private final String kind;
  private @TempDir Path folder;
  private String root;

  AnyStorageTest(String kind) {
    this.kind = kind;
  }

  @BeforeEach
  void setUp() {
    root = kind.equals("s3") ? Minio.newBucket() : folder.resolve("root").toString();
  }

  private String put(String name, byte[] bytes) throws IOException {
    try (OutputStream out = Storage.createWithFolders(root + "/" + name)) {
      out.write(bytes);
    }
    return root + "/" + name;
  }

  private String put(String name, String text) throws IOException {
    return put(name, text.getBytes(UTF_8));
  }

  private static byte[] bytes(String path) throws IOException {
    try (InputStream in = Storage.open(path)) {
      return in.readAllBytes();
    }
  }

  private static String text(String path) throws IOException {
    return new String(bytes(path), UTF_8);
  }

  private List<String> names(List<String> paths) {
    return paths.stream().map(path -> path.substring(root.length() + 1)).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 8 << 20, (8 << 20) + 1})
  void aFileReadsBackWholeAndFromAnyPosition(int size) throws IOException {
    byte[] written = new byte[size];
    new Random(size).nextBytes(written);
    String path = put("a b+é%.bin", written);
    assertThat(Arrays.mismatch(bytes(path), written), is(-1));
    try (SeekableByteChannel channel = Storage.seekable(path)) {
      for (int position : new int[] {size / 2, 0, size * 2 / 3}) {
        ByteBuffer piece = ByteBuffer.allocateDirect(Math.min(300_000, size - position));
        IOUtils.readFully(channel.position(position), piece);
        assertThat(piece.flip(), is(ByteBuffer.wrap(written, position, piece.limit())));
      }
      assertThat(channel.position(size).read(ByteBuffer.allocate(1)), is(-1));
    }
  }

  @Test
  void anAbsentFileIsNoSuchFile() throws IOException {
    String path = root + "/absent.csv";
    assertThat(Storage.exists(path), is(false));
    assertThat(
        Storage.explain(assertThrows(NoSuchFileException.class, () -> bytes(path))),
        is(path + " does not exist"));
    assertThat(Storage.match(path), is(empty()));
    assertThat(Storage.list(root + "/absent"), is(empty()));
    Storage.delete(path);
    Storage.deleteFolder(root + "/absent");
  }

  @Test
  void globsMatchWithinOneFolderUnlessTheySayOtherwise() throws IOException {
    for (String name :
        List.of("in/b.csv", "in/a.csv", "in/a.txt", "in/x/c.csv", "in [old]/d [1].csv")) {
      put(name, "");
    }
    put("in/" + Drafts.newName(), "");
    assertThat(names(Storage.match(root + "/in/*.csv")), contains("in/a.csv", "in/b.csv"));
    assertThat(names(Storage.match(root + "/in/[ac].*")), contains("in/a.csv", "in/a.txt"));
    assertThat(names(Storage.match(root + "/in/?.txt")), contains("in/a.txt"));
    assertThat(names(Storage.match(root + "/in/*")), contains("in/a.csv", "in/a.txt", "in/b.csv"));
    assertThat(
        names(Storage.match(root + "/in/**.csv")), contains("in/a.csv", "in/b.csv", "in/x/c.csv"));
    assertThat(names(Storage.match(root + "/in [old]/*")), contains("in [old]/d [1].csv"));
    assertThat(names(Storage.match(root + "/in [old]/d [1].csv")), contains("in [old]/d [1].csv"));
  }

  @Test
  void aFolderIsListedAndDeletedWithoutItsNeighbours() throws IOException {
    for (String name : List.of("run/b", "run/a", "run/deep/c", "run2/d")) {
      put(name, "");
    }
    assertThat(names(Storage.list(root + "/run")), contains("run/a", "run/b"));
    Storage.delete(root + "/run/a");
    assertThat(names(Storage.list(root + "/run/")), contains("run/b"));
    Storage.deleteFolder(root + "/run");
    assertThat(names(Storage.match(root + "/**")), contains("run2/d"));
  }

  @Test
  void aReplacementOfTheSameSizeIsAnotherVersion() throws IOException {
    String path = put("a", "one");
    FileVersion first = Storage.version(path);
    assertThat(Storage.version(path), is(first));
    Storage.move(put("b", "two"), path);
    assertThat(Storage.version(path), is(not(first)));
  }

  @Test
  void filesAreCopiedAndMovedBetweenPlaces() throws IOException {
    String elsewhere = folder.resolve("new/b").toString();
    Storage.copy(put("a", "one"), elsewhere);
    Storage.move(elsewhere, put("done/c", "old"));
    Storage.move(root + "/a", root + "/a");
    assertThat(List.of(text(root + "/a"), text(root + "/done/c")), contains("one", "one"));
    assertThat(Storage.exists(elsewhere), is(false));
  }

  @Test
  void anyOtherFileSystemPublishesByARename() throws IOException {
    String path = put("out.csv", "old");

    for (boolean isPublished : new boolean[] {false, true}) {
      Upload upload = new BeamStore.RenamedUpload(FileSystems.matchNewResource(path, false));
      upload.channel().write(UTF_8.encode("new"));
      upload.finish();
      assertThat(text(path), is("old"));
      if (isPublished) {
        upload.publish();
      } else {
        upload.abort();
      }
      assertThat(text(path), is(isPublished ? "new" : "old"));
      assertThat(Storage.list(root), contains(path));
    }
  }

  @Test
  void aDraftIsSeenOnlyOnceItIsPublished() throws IOException {
    String path = put("out.csv", "old");
    for (boolean isPublished : new boolean[] {false, true}) {
      try (Draft draft = Draft.of(path, file -> {})) {
        draft.write(out -> out.write(UTF_8.encode("ne")));
        draft.write(out -> out.write(UTF_8.encode("w")));
        draft.seal();
        assertThat(text(path), is("old"));
        if (isPublished) {
          draft.publish();
        }
      }
      assertThat(text(path), is(isPublished ? "new" : "old"));
      assertThat(Storage.list(root), contains(path));
    }
  }
}
