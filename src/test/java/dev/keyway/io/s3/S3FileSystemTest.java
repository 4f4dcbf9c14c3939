package dev.keyway.io.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.KeywayException;
import dev.keyway.file.FileSource;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Draft;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import dev.keyway.testing.Minio;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.junit.jupiter.api.Test;

class S3FileSystemTest {
  private final String bucket = Minio.newBucket();

  @Test
  void aReaderNeverMixesTwoVersions() throws IOException {
    Minio.write(bucket + "/a", "0123456789");
    try (SeekableByteChannel channel = Storage.seekable(bucket + "/a")) {
      channel.read(ByteBuffer.allocate(2));
      Minio.write(bucket + "/a", "abcdefghij");
      assertThat(
          assertThrows(IOException.class, () -> channel.position(5).read(ByteBuffer.allocate(2)))
              .getMessage(),
          is("it was replaced while it was being read"));
    }
  }

  @Test
  void anObjectThatIsReplacedAfterPlanningFailsTheRead() {
    Minio.write(bucket + "/a.csv", "id\n1\n");
    Source source = new FileSource(FileSettings.of(bucket + "/a.csv"));
    Split split = source.splits(source.schema().all(), 1).get(0);
    Minio.write(bucket + "/a.csv", "id\n2\n");
    assertThat(
        assertThrows(KeywayException.class, () -> split.read(batch -> {})).getMessage(),
        is(bucket + "/a.csv changed while it was being read; run again once it is complete"));
  }

  @Test
  void aDraftIsOneUploadThatIsAbortedUnlessItIsPublished() throws IOException {
    try (Draft draft = Draft.of(bucket + "/a", file -> {})) {
      draft.write(out -> out.write(UTF_8.encode("new")));
      draft.seal();
      assertThat(Minio.openUploads(bucket, "a"), hasSize(1));
      assertThat(Minio.keys(bucket), is(empty()));
    }
    assertThat(Minio.openUploads(bucket, "a"), is(empty()));
  }

  @Test
  void beamsOwnTransformsCanUseIt() {
    Pipeline write = Pipeline.create(PipelineOptionsFactory.create());
    write.apply(Create.of("a", "b")).apply(TextIO.write().to(bucket + "/out/x").withoutSharding());
    write.run().waitUntilFinish();
    assertThat(Minio.keys(bucket), contains("out/x"));

    Pipeline read = Pipeline.create(PipelineOptionsFactory.create());
    PAssert.that(read.apply(TextIO.read().from(bucket + "/out/*")))
        .containsInAnyOrder(List.of("a", "b"));
    read.run().waitUntilFinish();
  }
}
